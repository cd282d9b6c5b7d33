package io.tideline.codec.catalog;

import java.io.Serializable;

/**
 * A statement to announce downstream. Names are as written.
 *
 * @param type TiDB's action type
 */
public record Ddl(int type, String database, String table, String sql) implements Serializable {}
