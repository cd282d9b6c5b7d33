package io.tideline.codec.catalog;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What one commit did to one table name. It applies to rows committed after it.
 *
 * @param name the lower-cased, quoted name: {@code `shop`.`orders`}
 * @param definition null if the name no longer has a table
 * @param ddl null for a step that is not announced
 */
public record TableChange(
    String name, long commitTs, @Nullable TableDefinition definition, @Nullable Ddl ddl)
    implements Serializable {}
