package io.tideline.simulator.tidb;

/** TiDB's numbers for the kinds of DDL job. */
final class Action {
  static final int CREATE_DATABASE = 1;
  static final int DROP_DATABASE = 2;
  static final int CREATE_TABLE = 3;
  static final int DROP_TABLE = 4;
  static final int ADD_COLUMN = 5;
  static final int DROP_COLUMN = 6;
  static final int ADD_INDEX = 7;
  static final int DROP_INDEX = 8;
  static final int TRUNCATE_TABLE = 11;
  static final int MODIFY_COLUMN = 12;
  static final int RENAME_TABLE = 14;
  static final int SET_DEFAULT = 15;
  static final int MODIFY_COMMENT = 17;
  static final int ADD_PARTITION = 19;
  static final int DROP_PARTITION = 20;
  static final int CREATE_VIEW = 21;
  static final int TRUNCATE_PARTITION = 23;
  static final int DROP_VIEW = 24;
  static final int RECOVER_TABLE = 25;
  static final int ADD_PRIMARY_KEY = 32;
  static final int DROP_PRIMARY_KEY = 33;
  static final int EXCHANGE_PARTITION = 42;
  static final int RENAME_TABLES = 47;
  static final int CREATE_TABLES = 60;
  static final int MULTI_SCHEMA_CHANGE = 61;
  static final int FLASHBACK_CLUSTER = 62;
  static final int FLASHBACK_DATABASE = 63;
  static final int REORGANIZE_PARTITION = 64;
  static final int PARTITION_BY = 71;
  static final int REMOVE_PARTITIONING = 72;

  private Action() {}
}
