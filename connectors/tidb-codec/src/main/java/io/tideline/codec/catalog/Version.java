package io.tideline.codec.catalog;

import io.tideline.codec.key.MetaKeys.TableKey;
import io.tideline.codec.schema.Names;

/**
 * An existing table or view on one side of a commit.
 *
 * @param captured whether the feed sends its rows
 */
record Version(TableKey key, String database, StoredTable table, boolean captured) {
  long id() {
    return key.tableId();
  }

  /** What identifies it in a feed. */
  String name() {
    return Names.key(database, table.name());
  }

  String quotedName() {
    return Names.quoted(database, table.name());
  }

  TableDefinition definition() {
    return table.definition(database);
  }

  Ddl ddl(int type, String sql) {
    return new Ddl(type, database, table.name(), sql);
  }
}
