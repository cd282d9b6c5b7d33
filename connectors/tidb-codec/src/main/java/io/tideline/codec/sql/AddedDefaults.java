package io.tideline.codec.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An alteration that adds a column with a default such as CURRENT_TIMESTAMP, in two statements. Run
 * later as it was written, it would give the older rows another value.
 *
 * @param adding has the value that the older rows got as the default
 * @param between the table after {@code adding}
 * @param restoring gives the columns their declared defaults
 */
public record AddedDefaults(String adding, JsonNode between, String restoring) {
  /** Null if every added column has a constant default. {@code sql} is in the default mode. */
  public static @Nullable AddedDefaults of(
      String sql, TableName table, JsonNode before, JsonNode after) {
    Statement adding = new Statement(sql);
    JsonNode between = after.deepCopy();
    List<String> clauses = new ArrayList<>();
    for (Statement.Default value : adding.defaults()) {
      if (!(ColumnText.named(between, value.column()) instanceof ObjectNode json)) {
        continue;
      }
      ColumnInfo column = ColumnInfo.parse(json);
      String given = column.originDefault();
      if (given != null
          && (ColumnText.defaultsToNow(column) || column.declared().defaultIsExpression())
          && adding.isAdded(value.first())
          && ColumnText.named(before, column.name()).isMissingNode()) {
        clauses.add("MODIFY COLUMN " + ColumnText.of(json, after));
        adding.replace(value.first(), value.last(), ColumnText.literal(given));
        json.put("default", given).put("default_is_expr", false);
      }
    }
    return clauses.isEmpty()
        ? null
        : new AddedDefaults(
            adding.text(),
            between,
            "ALTER TABLE " + table.quoted() + " " + String.join(", ", clauses));
  }
}
