package io.tideline.harness.validate;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row's change in a database's own log.
 *
 * @param table as in {@code shop.orders}
 * @param key the columns of the primary key; empty if there is none
 * @param before null for an insert
 * @param after null for a delete
 */
public record RowWrite(
    String table,
    List<String> key,
    @Nullable Map<String, @Nullable String> before,
    @Nullable Map<String, @Nullable String> after) {}
