package io.tideline.simulator.tidb;

/** One {@code TO} of RENAME TABLE. */
public record Rename(Table table, String database, String name) {}
