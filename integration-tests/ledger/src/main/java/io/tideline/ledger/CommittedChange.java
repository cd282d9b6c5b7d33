package io.tideline.ledger;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The net change of one row key in one transaction.
 *
 * <p>An image maps each stored column that was public at {@code commitTs - 1}, in table order, to
 * its canal-json text, or to null for SQL NULL.
 *
 * @param before null for an insert
 * @param after null for a delete
 */
public record CommittedChange(
    String database,
    String table,
    long startTs,
    long commitTs,
    @Nullable Map<String, @Nullable String> before,
    @Nullable Map<String, @Nullable String> after) {}
