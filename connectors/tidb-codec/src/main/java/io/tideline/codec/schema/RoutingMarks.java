package io.tideline.codec.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/**
 * What a routed definition says of the names in TiDB, by which the rules go. These fields are
 * stored with the definition, so their spelling cannot change.
 */
public final class RoutingMarks {
  public static final String SOURCE = "tideline_source";

  /** In a rename's subject: the name in TiDB before it. */
  public static final String FORMER_SOURCE = "tideline_former_source";

  /** In a drop's subject: that the statement stands for a DROP DATABASE. */
  public static final String WITH_DATABASE = "tideline_with_database";

  private RoutingMarks() {}

  public static void put(ObjectNode table, String mark, TableName name) {
    table.putArray(mark).add(name.database()).add(name.table());
  }

  public static @Nullable TableName get(JsonNode table, String mark) {
    JsonNode name = table.get(mark);
    return name == null ? null : new TableName(name.path(0).asText(), name.path(1).asText());
  }
}
