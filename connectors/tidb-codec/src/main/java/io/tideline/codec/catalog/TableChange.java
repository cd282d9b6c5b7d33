package io.tideline.codec.catalog;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What one commit did to one name. It applies to rows committed after it.
 *
 * @param name lower-cased and quoted: {@code `shop`.`orders`}, or {@code `shop`} for a database
 * @param definition null if the name has no captured table from here on
 * @param ddl null for a step that is not announced, or that another name announces
 * @param joint whether the commit moved rows between this name and others, as a rename does
 * @param bringsRows whether the table arrives with rows that no feed has sent
 */
public record TableChange(
    String name,
    long commitTs,
    @Nullable TableDefinition definition,
    @Nullable Ddl ddl,
    boolean joint,
    boolean bringsRows)
    implements Serializable {
  public TableChange(
      String name, long commitTs, @Nullable TableDefinition definition, @Nullable Ddl ddl) {
    this(name, commitTs, definition, ddl, false, false);
  }
}
