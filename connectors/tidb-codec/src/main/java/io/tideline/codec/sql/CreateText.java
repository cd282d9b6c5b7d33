package io.tideline.codec.sql;

import static io.tideline.codec.schema.Names.quoted;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * CREATE statements, from the JSON that TiDB stores. What only TiDB knows stands in comments that
 * only TiDB runs. Placement, TiFlash replicas and the next automatic id are left out: they belong
 * to the source cluster.
 */
public final class CreateText {
  private static final List<String> KEY_ACTIONS =
      List.of("", "RESTRICT", "CASCADE", "SET NULL", "NO ACTION", "SET DEFAULT");
  private static final List<String> TIME_UNITS =
      List.of(
          ("- MICROSECOND SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR SECOND_MICROSECOND"
                  + " MINUTE_MICROSECOND MINUTE_SECOND HOUR_MICROSECOND HOUR_SECOND HOUR_MINUTE"
                  + " DAY_MICROSECOND DAY_SECOND DAY_MINUTE DAY_HOUR YEAR_MONTH")
              .split(" "));
  private static final List<String> VIEW_ALGORITHMS = List.of("UNDEFINED", "MERGE", "TEMPTABLE");

  private CreateText() {}

  public static String database(JsonNode database) {
    return "CREATE DATABASE " + name(database, "db_name") + collation(database);
  }

  /** Of a table or a view. */
  public static String of(String database, JsonNode table) {
    String name = quoted(database) + "." + name(table, "name");
    return table.hasNonNull("view") ? view(name, table) : "CREATE TABLE " + name + body(table);
  }

  /** Whether CREATE TABLE ... LIKE gives {@code copy} from {@code original}. */
  public static boolean isCopy(JsonNode copy, JsonNode original) {
    return elements(copy).equals(elements(original))
        && PartitionText.of(copy).equals(PartitionText.of(original));
  }

  /** What a table's foreign keys point at, or all that a view's query may mean as a table. */
  public static List<TableName> tablesRead(String database, JsonNode table) {
    List<TableName> names = new ArrayList<>();
    table.path("fk_info").forEach(key -> names.add(parent(database, key)));
    // TiDB stores the query with every table's database, and every name quoted.
    Statement query = new Statement(table.path("view").path("view_select").asText(""));
    for (int i = 0; i < query.size(); i++) {
      if (query.at(i).kind() == Token.Kind.QUOTED_NAME && query.isQualified(i)) {
        names.add(query.tableAt(i, database));
      }
    }
    return names.stream().distinct().toList();
  }

  public static Stream<JsonNode> each(JsonNode list) {
    return StreamSupport.stream(list.spliterator(), false);
  }

  static String list(JsonNode list, Function<JsonNode, String> text) {
    return each(list).map(text).collect(joining(", ", "(", ")"));
  }

  static String name(JsonNode name) {
    return quoted(name.path("O").asText());
  }

  static String comment(JsonNode owner) {
    String comment = owner.path("comment").asText("");
    return comment.isEmpty() ? "" : " COMMENT " + ColumnText.literal(comment);
  }

  private static String name(JsonNode owner, String field) {
    return quoted(MetaJson.name(owner, field));
  }

  private static String body(JsonNode table) {
    List<String> elements = elements(table);
    table.path("fk_info").forEach(key -> elements.add(foreignKey(key)));
    each(table.path("constraint_info"))
        .filter(MetaJson::isPublic)
        .forEach(check -> elements.add(check(check)));
    return " (\n  "
        + String.join(",\n  ", elements)
        + "\n)"
        + options(table)
        + PartitionText.of(table);
  }

  /** The columns and indexes. */
  private static List<String> elements(JsonNode table) {
    List<String> columns = new ArrayList<>();
    List<String> keys = new ArrayList<>();
    String random = autoRandom(table);
    for (JsonNode json : table.path("cols")) {
      ColumnInfo column = ColumnInfo.parse(json);
      if (column.isPublic() && !column.hidden()) {
        boolean leadsKey = column.primaryKey() && leadsPrimaryKey(column, table);
        columns.add(ColumnText.of(json, table) + (leadsKey ? random : ""));
        if (leadsKey && table.path("pk_is_handle").asBoolean()) {
          keys.add("PRIMARY KEY (" + quoted(column.name()) + ")" + clustering(true));
        }
      }
    }
    each(table.path("index_info"))
        .filter(MetaJson::isPublic)
        .forEach(index -> keys.add(index(index, table)));
    columns.addAll(keys);
    return columns;
  }

  private static boolean leadsPrimaryKey(ColumnInfo column, JsonNode table) {
    return each(table.path("index_info"))
        .filter(index -> index.path("is_primary").asBoolean())
        .allMatch(index -> index.at("/idx_cols/0/offset").asInt() == column.offset());
  }

  private static String autoRandom(JsonNode table) {
    int shardBits = table.path("auto_random_bits").asInt();
    int rangeBits = table.path("auto_random_range_bits").asInt();
    String range = rangeBits == 0 || rangeBits == Long.SIZE ? "" : ", " + rangeBits;
    return shardBits == 0 ? "" : " /*T![auto_rand] AUTO_RANDOM(" + shardBits + range + ") */";
  }

  private static String clustering(boolean clustered) {
    return " /*T![clustered_index] " + (clustered ? "" : "NON") + "CLUSTERED */";
  }

  public static String index(JsonNode index, JsonNode table) {
    String parts = list(index.path("idx_cols"), part -> indexPart(part, table));
    String name = name(index.path("idx_name"));
    if (index.hasNonNull("vector_index")) {
      String metric = index.path("vector_index").path("distance_metric").asText();
      return "VECTOR INDEX %s ((VEC_%s_DISTANCE%s))".formatted(name, metric, parts);
    }
    boolean primary = index.path("is_primary").asBoolean();
    String kind = index.path("is_unique").asBoolean() ? "UNIQUE KEY " : "KEY ";
    String condition = MetaJson.indexCondition(index);
    return (primary ? "PRIMARY KEY " : kind + name + " ")
        + parts
        + (condition.isEmpty() ? "" : " WHERE " + condition)
        + (index.path("is_invisible").asBoolean() ? " /*!80000 INVISIBLE */" : "")
        + comment(index)
        + (primary ? clustering(table.path("is_common_handle").asBoolean()) : "")
        + (index.path("is_global").asBoolean() ? " /*T![global_index] GLOBAL */" : "");
  }

  private static String indexPart(JsonNode part, JsonNode table) {
    JsonNode column = table.path("cols").path(part.path("offset").asInt());
    if (column.path("hidden").asBoolean()) {
      return "(" + column.path("generated_expr_string").asText() + ")";
    }
    int length = part.path("length").asInt(-1);
    return name(column.path("name")) + (length > 0 ? "(" + length + ")" : "");
  }

  public static String foreignKey(JsonNode key) {
    TableName parent = parent("", key);
    return "CONSTRAINT %s FOREIGN KEY %s REFERENCES %s %s%s%s"
        .formatted(
            name(key.path("fk_name")),
            list(key.path("cols"), CreateText::name),
            parent.database().isEmpty() ? quoted(parent.table()) : parent.quoted(),
            list(key.path("ref_cols"), CreateText::name),
            keyAction(" ON DELETE ", key.path("on_delete")),
            keyAction(" ON UPDATE ", key.path("on_update")));
  }

  /** Keys from before TiDB 6.6 name no database. */
  static TableName parent(String database, JsonNode key) {
    String stated = key.path("ref_schema").path("O").asText("");
    return new TableName(
        stated.isEmpty() ? database : stated, key.path("ref_table").path("O").asText(""));
  }

  private static String keyAction(String event, JsonNode action) {
    return action.asInt() == 0 ? "" : event + word(KEY_ACTIONS, action);
  }

  public static String check(JsonNode check) {
    return "CONSTRAINT %s CHECK (%s)%s"
        .formatted(
            name(check.path("constraint_name")),
            check.path("expr_string").asText(),
            check.path("enforced").asBoolean() ? "" : " /*!80016 NOT ENFORCED */");
  }

  private static String options(JsonNode table) {
    String compression = table.path("compression").asText("");
    return collation(table)
        + (compression.isEmpty() ? "" : " COMPRESSION " + ColumnText.literal(compression))
        + comment(table)
        + tidbOption("[auto_id_cache] AUTO_ID_CACHE", table.path("auto_id_cache"))
        + tidbOption(" SHARD_ROW_ID_BITS", table.path("ShardRowIDBits"))
        + tidbOption(" PRE_SPLIT_REGIONS", table.path("pre_split_regions"))
        + (table.hasNonNull("ttl_info") ? timeToLive(table.path("ttl_info")) : "");
  }

  public static String collation(JsonNode owner) {
    String charset = owner.path("charset").asText("");
    String collation = owner.path("collate").asText("");
    return (charset.isEmpty() ? "" : " CHARACTER SET " + charset)
        + (collation.isEmpty() ? "" : " COLLATE " + collation);
  }

  private static String tidbOption(String option, JsonNode value) {
    return value.asLong() == 0 ? "" : " /*T!" + option + " = " + value.asLong() + " */";
  }

  public static String timeToLive(JsonNode ttl) {
    String every = ttl.path("job_interval").asText("");
    return " /*T![ttl] TTL = %s + INTERVAL %s %s TTL_ENABLE = '%s'%s */"
        .formatted(
            name(ttl.path("column")),
            ttl.path("interval_expr").asText(),
            word(TIME_UNITS, ttl.path("interval_time_unit")),
            ttl.path("enable").asBoolean() ? "ON" : "OFF",
            every.isEmpty() ? "" : " TTL_JOB_INTERVAL = " + ColumnText.literal(every));
  }

  /** Without a definer, since the source's accounts need not exist where the text runs. */
  private static String view(String name, JsonNode table) {
    JsonNode view = table.path("view");
    return "CREATE OR REPLACE ALGORITHM = %s SQL SECURITY %s VIEW %s %s AS %s"
        .formatted(
            word(VIEW_ALGORITHMS, view.path("view_algorithm")),
            view.path("view_security").asInt() == 0 ? "DEFINER" : "INVOKER",
            name,
            list(table.path("cols"), column -> name(column.path("name"))),
            view.path("view_select").asText());
  }

  /**
   * The word for one of TiDB's numbers. An unknown number is written as it is, so that the
   * statement fails downstream and does not create something else.
   */
  static String word(List<String> words, JsonNode number) {
    int index = number.asInt();
    return index >= 0 && index < words.size() ? words.get(index) : number.asText();
  }
}
