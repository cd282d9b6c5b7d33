package io.tideline.codec.schema;

import java.io.Serializable;

/** A table or view, in any case. */
public record TableName(String database, String table) implements Serializable {
  public String key() {
    return Names.key(database, table);
  }

  public String quoted() {
    return Names.quoted(database, table);
  }
}
