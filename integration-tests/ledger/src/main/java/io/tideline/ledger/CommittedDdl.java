package io.tideline.ledger;

/**
 * A DDL statement, at the commit ts of the step where it took effect.
 *
 * @param table empty for a statement about a database
 */
public record CommittedDdl(String database, String table, long commitTs, String sql) {}
