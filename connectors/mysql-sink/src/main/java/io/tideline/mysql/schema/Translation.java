package io.tideline.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.codec.sql.ColumnText;
import io.tideline.codec.sql.CreateText;
import io.tideline.core.rules.TableRules;
import io.tideline.core.rules.TableView;
import io.tideline.mysql.jdbc.Server;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's definition as the target can hold it, in TiDB's own JSON. What is left out stays in it
 * as not public, so that offsets keep their meaning.
 */
public final class Translation {
  private static final int PUBLIC = 5;
  private static final int LIST = 3;
  private static final int NOT_NULL = 1;
  private static final int AUTO_INCREMENT = 512;
  private static final Map<String, String> IN_MARIADB =
      Map.of(
          "utf8mb4_0900_ai_ci",
          "utf8mb4_uca1400_nopad_ai_ci",
          "utf8mb4_0900_bin",
          "utf8mb4_nopad_bin");

  private final byte[] definition;
  private final Server server;
  private final TableView view;
  private final ObjectNode json;
  private boolean flattened;

  /**
   * @throws UnfitTableException if the column selector keeps no key
   */
  public Translation(String database, byte[] definition, TableRules rules, Server server) {
    this(rules.viewOf(database, TableInfo.parse(definition)), definition, server, null);
  }

  /**
   * @param target null if the table is yet to be created
   */
  private Translation(
      TableView view, byte[] definition, Server server, @Nullable TargetTable target) {
    this.view = view;
    this.definition = definition;
    this.server = server;
    json = (ObjectNode) MetaJson.parse(definition, "a table definition");
    leaveOutUnselected();
    each("cols")
        .filter(
            column -> column.path("generated_stored").asBoolean() && !isComputedBy(target, column))
        .forEach(column -> column.put("generated_expr_string", ""));
    each("index_info").filter(this::cannotHold).forEach(Translation::leaveOut);
    if (server.isMariadb()) {
      demoteGeneratedPrimaryKey();
    }
    each("cols").forEach(this::translate);
    if (json.get("ttl_info") instanceof ObjectNode ttl) {
      // The feed brings the deletes of expired rows, and would not find a row that is gone.
      ttl.put("enable", false);
    }
    json.put(
        "collate",
        collation(json.path("charset").asText("utf8mb4"), json.path("collate").asText(""), server));
    if (!server.isTidb()) {
      json.remove("compression");
      translatePartitions();
      each("constraint_info")
          .filter(check -> !check.path("enforced").asBoolean())
          .forEach(Translation::leaveOut);
      // TiDB numbers unnamed foreign keys by table.
      avoidNames(name -> name.matches("fk_\\d+"));
    }
  }

  /** TiDB's default for a character set is its binary collation, and MySQL's is not. */
  static String collation(String charset, String stated, Server server) {
    String collation =
        !stated.isEmpty()
            ? stated
            : charset.isEmpty()
                ? "utf8mb4_bin"
                : charset.equals("binary") ? charset : charset + "_bin";
    return server.isMariadb() ? IN_MARIADB.getOrDefault(collation, collation) : collation;
  }

  /** The same table, with each stored generated column generated or not as the target has it. */
  Translation fittedTo(TargetTable target) {
    return new Translation(view, definition, server, target);
  }

  /** A stored column as TiDB has it. Null if there is none of that name. */
  @Nullable ColumnInfo original(String name) {
    return view.columns().stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(null);
  }

  /**
   * Whether the target could get another result for a generated column. MySQL and MariaDB have
   * their own arithmetic and functions, and a TIMESTAMP is read in the time zone of the writer's
   * session.
   */
  boolean mayBeComputedOtherwise(JsonNode column) {
    return !server.isTidb()
        || column.path("dependences").properties().stream()
            .map(input -> ColumnText.named(json, input.getKey()))
            .anyMatch(
                input ->
                    input.at("/type/Tp").asInt() == SqlType.TIMESTAMP.code()
                        || (!input.path("generated_stored").asBoolean()
                            && mayBeComputedOtherwise(input)));
  }

  public TableView view() {
    return view;
  }

  public TableName name() {
    return new TableName(view.database(), view.table().name());
  }

  public String createTable() {
    return CreateText.of(view.database(), json);
  }

  /**
   * Whether TiDB partitions it in a way that the target cannot, so that it has no partitions there.
   */
  boolean isFlattened() {
    return flattened;
  }

  Server server() {
    return server;
  }

  JsonNode json() {
    return json;
  }

  /**
   * Clauses for the columns that gain or lose AUTO_INCREMENT with an index, since MySQL allows it
   * only on one that leads a key.
   */
  List<String> autoIncrementChanges(TargetTable target) {
    List<String> clauses = new ArrayList<>();
    for (ColumnInfo column : view.columns()) {
      TargetTable.Column there = target.columns().get(Names.lowerCase(column.name()));
      if (!server.isTidb()
          && column.declared().autoIncrement()
          && there != null
          && there.autoIncrement() != leadsIndex(column)
          && columnText(column.name()) != null) {
        clauses.add("MODIFY COLUMN " + columnText(column.name()));
      }
    }
    return clauses;
  }

  /** The columns, indexes or checks that the target is to have. */
  List<ObjectNode> kept(String field) {
    return each(field).filter(MetaJson::isPublic).toList();
  }

  Stream<ObjectNode> each(String field) {
    return CreateText.each(json.path(field)).map(ObjectNode.class::cast);
  }

  /**
   * With its collation spelled out, since the target's table may have another default. Null if it
   * is left out.
   */
  @Nullable String columnText(String name) {
    JsonNode column = ColumnText.named(json, name);
    return column.isMissingNode()
        ? null
        : ColumnText.of(column, json.objectNode().put("collate", "?"));
  }

  /** Otherwise it is an ordinary column there, and the feed writes TiDB's values. */
  private boolean isComputedBy(@Nullable TargetTable target, JsonNode column) {
    String name = MetaJson.name(column, "name");
    return (target != null && target.hasColumn(name))
        ? target.isGenerated(name)
        : !mayBeComputedOtherwise(column);
  }

  /** A generated column may be computed from one that is left out, so only stored values go. */
  private void leaveOutUnselected() {
    if (view.shown().length == view.columns().size()) {
      return;
    }
    Set<Long> shown =
        IntStream.of(view.shown())
            .mapToObj(place -> view.column(place).id())
            .collect(Collectors.toSet());
    each("cols")
        .filter(column -> !shown.contains(column.path("id").asLong()))
        .forEach(Translation::leaveOut);
    each("cols").forEach(column -> column.put("generated_expr_string", ""));
    json.remove(List.of("constraint_info", "fk_info", "ttl_info"));
  }

  /** MariaDB allows a generated column in a unique key, but not in the primary one. */
  private void demoteGeneratedPrimaryKey() {
    ColumnInfo generated =
        kept("cols").stream()
            .map(ColumnInfo::parse)
            .filter(column -> column.primaryKey() && column.declared().generated())
            .findFirst()
            .orElse(null);
    if (generated == null) {
      return;
    }
    if (json.path("pk_is_handle").asBoolean()) {
      List<ObjectNode> others = each("index_info").toList();
      json.put("pk_is_handle", false)
          .putArray("index_info")
          .addAll(others)
          .addObject()
          .put("state", PUBLIC)
          .put("is_primary", true)
          .put("is_unique", true)
          .putArray("idx_cols")
          .addObject()
          .put("offset", generated.offset());
    }
    each("index_info")
        .filter(index -> index.path("is_primary").asBoolean())
        .forEach(
            index -> index.put("is_primary", false).putObject("idx_name").put("O", "primary_key"));
  }

  private void translatePartitions() {
    flattened =
        kept("index_info").stream()
            .anyMatch(
                index ->
                    index.path("is_global").asBoolean() && index.path("is_unique").asBoolean());
    for (JsonNode partition : json.at("/partition/definitions")) {
      JsonNode values = partition.path("in_values");
      boolean takesRest =
          (json.at("/partition/type").asInt() == LIST && values.isEmpty())
              || CreateText.each(values)
                  .anyMatch(value -> value.path(0).asText().equals("DEFAULT"));
      if (takesRest && server.isMariadb() && values.size() <= 1) {
        // PartitionText then writes the one form that MariaDB knows.
        ((ObjectNode) partition).remove("in_values");
      } else {
        flattened |= takesRest;
      }
    }
    if (flattened) {
      json.remove("partition");
    }
  }

  private boolean cannotHold(JsonNode index) {
    List<JsonNode> parts =
        CreateText.each(index.path("idx_cols"))
            .map(part -> json.path("cols").path(part.path("offset").asInt()))
            .toList();
    // These kinds are kept in TiFlash.
    boolean columnar =
        Stream.of("vector_index", "inverted_index", "full_text_index", "hybrid_index")
            .anyMatch(index::hasNonNull);
    return columnar
        || !parts.stream().allMatch(MetaJson::isPublic)
        || (!server.isTidb() && !MetaJson.indexCondition(index).isEmpty())
        || (server.isMariadb()
            && parts.stream().anyMatch(column -> column.path("hidden").asBoolean()));
  }

  private void translate(ObjectNode column) {
    ColumnInfo info = ColumnInfo.parse(column);
    ObjectNode type = (ObjectNode) column.path("type");
    SqlType kind = info.type().sqlType();
    String value = Objects.requireNonNullElse(info.declared().defaultValue(), "");
    // Sequences are not copied.
    if (info.declared().defaultIsExpression()
        && value.toLowerCase(Locale.ROOT).matches("(?s).*(nextval|next value for).*")) {
      column.putNull("default");
    }
    if (server.isTidb()) {
      translateDefaultForTidb(column, info);
      return;
    }
    if (kind == SqlType.VECTOR) {
      type.put("Tp", SqlType.LONGTEXT.code())
          .put("Charset", "utf8mb4")
          .put("Collate", "utf8mb4_bin");
    }
    type.put(
        "Collate",
        collation(type.path("Charset").asText(""), type.path("Collate").asText(""), server));
    translateDefault(column, info);
    if (Rounding.applies(info.type()) && !info.virtual()) {
      // MySQL would round each value again, in a way that changes its last bits.
      type.put("Flen", -1).put("Decimal", -1);
    }
    int without =
        (server.isMariadb() && info.declared().generated() ? NOT_NULL : 0)
            | (leadsIndex(info) ? 0 : AUTO_INCREMENT);
    type.put("Flag", info.declared().flags() & ~without);
  }

  /** An added column's default must give the older rows what they show in TiDB. */
  private void translateDefault(ObjectNode column, ColumnInfo info) {
    SqlType kind = info.type().sqlType();
    String value = info.declared().defaultValue();
    if (value == null && info.notNull()) {
      value = kind == SqlType.JSON ? "null" : kind == SqlType.VECTOR ? "[]" : null;
    }
    if (value == null) {
      return;
    }
    boolean latin1 = kind.isString() && info.type().charset().equals("latin1");
    if (info.declared().defaultIsExpression()) {
      if (value.toLowerCase(Locale.ROOT).matches("(?s).*\\b(" + refusedFunctions() + ")\\(.*")) {
        column.putNull("default");
      }
    } else if (Rounding.applies(info.type())) {
      column.put("default", Rounding.ofDefault(value, info.type()));
    } else if (kind == SqlType.JSON
        || kind == SqlType.VECTOR
        || kind.name().endsWith("TEXT")
        || (latin1 && !value.matches("\\p{ASCII}*"))) {
      // MySQL takes a default for the long types only as an expression, and would convert to
      // latin1.
      column
          .put("default_is_expr", true)
          .put(
              "default",
              // MySQL 8.0 cannot read an empty hex literal back from its own dictionary.
              value.isEmpty()
                  ? "''"
                  : "CONVERT(x'%s' USING %s)"
                      .formatted(
                          HexFormat.of().formatHex(value.getBytes(UTF_8)),
                          latin1 ? "latin1" : "utf8mb4"));
    }
  }

  /** The only literal default that TiDB takes for a TEXT, BLOB or JSON column is the empty one. */
  private static void translateDefaultForTidb(ObjectNode column, ColumnInfo info) {
    boolean isJson = info.type().sqlType() == SqlType.JSON;
    String value = Objects.requireNonNullElse(info.declared().defaultValue(), "");
    if (value.isEmpty()
        || info.declared().defaultIsExpression()
        || !(isJson || info.type().sqlType().name().endsWith("TEXT"))) {
      return;
    }
    if (isJson && value.equals("null")) {
      // TiDB stores this for the empty one.
      column.put("default", "");
      return;
    }
    // The value is what an added column gives the older rows. A MODIFY follows, with the real type.
    ObjectNode type = (ObjectNode) column.path("type");
    type.put("Tp", SqlType.VARCHAR.code()).put("Flen", value.getBytes(UTF_8).length);
    if (isJson) {
      type.put("Charset", "utf8mb4").put("Collate", "utf8mb4_bin");
    }
  }

  /** Whether the target gets a stored column in another type, or without its expression. */
  boolean changes(String name) {
    ColumnInfo original = original(name);
    JsonNode column = ColumnText.named(json, name);
    if (original == null || column.isMissingNode()) {
      return false;
    }
    ColumnInfo translated = ColumnInfo.parse(column);
    return translated.type().sqlType() != original.type().sqlType()
        || translated.declared().generated() != original.declared().generated();
  }

  /** A pattern for the functions that TiDB takes in a default, and the target does not. */
  private String refusedFunctions() {
    // MySQL takes USER() from 8.0.34 on.
    boolean withoutUser = server.version().matches("8\\.0\\.([12]?\\d|3[0-3])(\\D.*)?");
    return "vec_\\w+" + (server.isMariadb() ? "|uuid_to_bin" : withoutUser ? "|user" : "");
  }

  private boolean leadsIndex(ColumnInfo column) {
    return (column.primaryKey() && json.path("pk_is_handle").asBoolean())
        || kept("index_info").stream()
            .anyMatch(index -> index.at("/idx_cols/0/offset").asInt() == column.offset());
  }

  /** Renames such foreign keys and checks, since MySQL wants their names unique by database. */
  void avoidNames(Predicate<String> taken) {
    constraints()
        .filter(name -> taken.test(name.path("O").asText()))
        .forEach(name -> name.put("O", name.path("O").asText() + "_t" + view.table().id()));
  }

  Stream<String> constraintNames() {
    return constraints().map(name -> name.path("O").asText());
  }

  private Stream<ObjectNode> constraints() {
    return Stream.concat(
            each("fk_info").map(key -> key.path("fk_name")),
            each("constraint_info").map(check -> check.path("constraint_name")))
        .map(ObjectNode.class::cast);
  }

  private static void leaveOut(ObjectNode element) {
    element.put("state", 0);
  }
}
