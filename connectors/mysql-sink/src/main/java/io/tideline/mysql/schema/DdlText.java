package io.tideline.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.codec.sql.CreateText;
import io.tideline.codec.sql.PartitionText;
import io.tideline.codec.sql.Statement;
import io.tideline.core.rules.TableRules;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.mysql.jdbc.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What to run on the target for one of TiDB's statements. Names are spelled as in TiDB's catalog,
 * since the author may have used another case, which matters to MySQL.
 */
public record DdlText(Session session, TableRules rules) {
  /** These set up the source cluster's storage, and mean nothing to another. */
  private static final Set<DdlType> WITHHELD =
      EnumSet.of(
          DdlType.SET_TIFLASH_REPLICA,
          DdlType.ALTER_TABLE_ATTRIBUTES,
          DdlType.ALTER_PARTITION_ATTRIBUTES,
          DdlType.ALTER_PARTITION_PLACEMENT,
          DdlType.ALTER_TABLE_PLACEMENT,
          DdlType.MODIFY_DATABASE_PLACEMENT,
          DdlType.CACHE_TABLE,
          DdlType.UNCACHE_TABLE,
          DdlType.ALTER_STATS_OPTIONS,
          DdlType.ALTER_TABLE_AFFINITY,
          DdlType.REPAIR_TABLE,
          DdlType.ADD_VECTOR_INDEX,
          DdlType.ADD_FULLTEXT_INDEX,
          DdlType.ADD_HYBRID_INDEX);

  private static final Set<DdlType> MOVING_ROWS =
      EnumSet.of(DdlType.DROP_PARTITION, DdlType.TRUNCATE_PARTITION, DdlType.EXCHANGE_PARTITION);

  /**
   * Null if there is nothing to run. Call it right before, as it depends on the target's schema.
   *
   * @param before the table before the commit; null if the name had none
   * @throws UnfitTableException if the target cannot follow
   */
  public @Nullable String of(Ddl ddl, @Nullable TableInfo before) throws SQLException {
    String database = Names.quoted(ddl.database());
    String name = Names.quoted(ddl.database(), ddl.table());
    return switch (ddl.type()) {
      case CREATE_DATABASE, RECOVER_DATABASE ->
          "CREATE DATABASE IF NOT EXISTS " + database + " COLLATE " + collationIn(ddl);
      case MODIFY_DATABASE_CHARSET -> "ALTER DATABASE " + database + " COLLATE " + collationIn(ddl);
      case DROP_DATABASE -> "DROP DATABASE IF EXISTS " + database;
      case CREATE_TABLE, CREATE_TABLES, RECOVER_TABLE -> create(subjectOf(ddl));
      case DROP_TABLE -> "DROP TABLE IF EXISTS " + name;
      case TRUNCATE_TABLE -> "TRUNCATE TABLE " + name;
      case CREATE_VIEW ->
          CreateText.of(
              ddl.database(),
              MetaJson.parse(ddl.subjects().get(0).json().getBytes(UTF_8), "a view"));
      case DROP_VIEW -> "DROP VIEW IF EXISTS " + name;
      case RENAME_TABLE, RENAME_TABLES -> rename(ddl);
      case ALTER_TTL ->
          session.server().isTidb() && subjectOf(ddl).json().hasNonNull("ttl_info")
              ? "ALTER TABLE "
                  + name
                  + CreateText.timeToLive(subjectOf(ddl).json().path("ttl_info"))
              : null;
      case ALTER_PARTITIONING,
          ADD_PARTITION,
          DROP_PARTITION,
          TRUNCATE_PARTITION,
          REORGANIZE_PARTITION,
          REMOVE_PARTITIONING,
          EXCHANGE_PARTITION ->
          partitioning(ddl);
      default -> WITHHELD.contains(ddl.type()) ? null : alter(ddl, before);
    };
  }

  /** What must follow a statement, so that its converted values are TiDB's. Null for nothing. */
  public @Nullable String rounding(Ddl ddl, @Nullable TableInfo before) throws SQLException {
    if (before == null || !mayConvert(ddl) || session.server().isTidb()) {
      return null;
    }
    Translation table = subjectOf(ddl);
    return Rounding.afterConversion(table, before, existing(table));
  }

  /** Whether it may rewrite the values of a column. */
  public static boolean mayConvert(Ddl ddl) {
    return ddl.type() == DdlType.MODIFY_COLUMN || ddl.type() == DdlType.MULTI_SCHEMA_CHANGE;
  }

  /** Null if the target has the table. */
  public @Nullable String create(Translation table) throws SQLException {
    if (TargetTable.textOf(session, table.name()) != null) {
      return null;
    }
    List<String> errors = TableReview.of(table, null).errors();
    if (!errors.isEmpty()) {
      throw new UnfitTableException("Table " + table.name().quoted() + " " + errors.get(0));
    }
    avoidTakenNames(table);
    return table.createTable();
  }

  private void avoidTakenNames(Translation table) throws SQLException {
    if (!session.server().isTidb() && table.constraintNames().findAny().isPresent()) {
      List<String> taken =
          session.strings(
              "SELECT LOWER(constraint_name) FROM information_schema.table_constraints WHERE table_schema = ? AND table_name <> ? AND constraint_type IN ('FOREIGN KEY', 'CHECK')",
              table.name().database(),
              table.name().table());
      table.avoidNames(name -> taken.contains(Names.lowerCase(name)));
    }
  }

  /** The table that an EXCHANGE PARTITION names after WITH TABLE, as the target spells it. */
  public TableName exchanged(Ddl ddl) throws SQLException {
    Statement text = new Statement(ddl.sql());
    TableName written = text.tableAt(text.find(text.find(0, "WITH"), "TABLE") + 1, ddl.database());
    return TargetTable.textOf(session, written) != null
        ? written
        : session
            .query(
                "SELECT table_schema, table_name FROM information_schema.tables WHERE LOWER(table_schema) = ? AND LOWER(table_name) = ?",
                row -> new TableName(row.getString(1), row.getString(2)),
                Names.lowerCase(written.database()),
                Names.lowerCase(written.table()))
            .stream()
            .findFirst()
            .orElse(written);
  }

  public static String dropIndex(Translation table, TargetTable target, String name) {
    List<String> clauses = new ArrayList<>(List.of(dropIndex(name)));
    clauses.addAll(table.autoIncrementChanges(target));
    return "ALTER TABLE " + table.name().quoted() + " " + String.join(", ", clauses);
  }

  static String dropIndex(String name) {
    return name.equalsIgnoreCase("PRIMARY")
        ? "DROP PRIMARY KEY"
        : "DROP INDEX " + Names.quoted(name);
  }

  private @Nullable String alter(Ddl ddl, @Nullable TableInfo before) throws SQLException {
    Translation subject = subjectOf(ddl);
    TargetTable target = existing(subject);
    Translation table = subject.fittedTo(target);
    avoidTakenNames(table);
    Alteration alteration = new Alteration(ddl.sql(), table, before, target);
    String sql = alteration.sql();
    for (Conversion conversion : alteration.conversions()) {
      String doubtful =
          session.server().isTidb() ? null : conversion.doubtfulRows(session.server());
      if (doubtful != null
          && session.number(
                  "SELECT 1 FROM " + table.name().quoted() + " WHERE " + doubtful + " LIMIT 1")
              == 1) {
        throw unfollowable(
            ddl,
            "it would convert the values of column %s otherwise than TiDB did"
                .formatted(Names.quoted(conversion.column())));
      }
    }
    return sql != null && table.isFlattened() && target.isPartitioned()
        ? sql + " REMOVE PARTITIONING"
        : sql;
  }

  private TargetTable existing(Translation table) throws SQLException {
    TargetTable target = TargetTable.read(session, table.name());
    if (target == null) {
      throw new UnfitTableException(
          "Table %s is missing in the target. Create it there, or leave it out of the filter."
              .formatted(table.name().quoted()));
    }
    return target;
  }

  /**
   * A table without partitions in the target can follow all but what moves some of its rows out.
   */
  private @Nullable String partitioning(Ddl ddl) throws SQLException {
    Translation table = subjectOf(ddl);
    boolean partitioned = existing(table).isPartitioned();
    String alter = "ALTER TABLE " + table.name().quoted();
    String scheme = PartitionText.of(table.json());
    Statement text = new Statement(ddl.sql());
    int first = text.afterName(text.subject());
    if (ddl.type() == DdlType.TRUNCATE_PARTITION && text.is(first + 2, "ALL")) {
      return "TRUNCATE TABLE " + table.name().quoted();
    }
    if (MOVING_ROWS.contains(ddl.type())) {
      if (!partitioned) {
        throw unfollowable(ddl, "the table has no partitions there");
      }
      if (!session.server().isTidb() && scheme.startsWith("\nPARTITION BY KEY")) {
        throw unfollowable(
            ddl, "PARTITION BY KEY puts rows in other partitions there than in TiDB");
      }
    } else if (scheme.isEmpty()) {
      return partitioned ? alter + " REMOVE PARTITIONING" : null;
    } else if (ddl.type() == DdlType.ALTER_PARTITIONING) {
      // TiDB's UPDATE INDEXES says which indexes turn global.
      String indexes = text.slice(text.find(first, "UPDATE"), text.find(first, ";") - 1);
      return alter + scheme + (session.server().isTidb() ? " " + indexes : "");
    } else if (!partitioned) {
      return null;
    }
    return alter + " " + partitionClause(ddl, text, first);
  }

  private String partitionClause(Ddl ddl, Statement text, int first) throws SQLException {
    if (ddl.type() == DdlType.EXCHANGE_PARTITION) {
      return text.slice(first, text.find(first, "WITH")) + " TABLE " + exchanged(ddl).quoted();
    }
    StringJoiner clause = new StringJoiner(" ");
    int from = first;
    int end = text.find(first, ";");
    for (int i = first; i < end; i++) {
      int next =
          text.is(i, "PLACEMENT")
              ? text.skip(i + 1, "POLICY", "=") + 1
              : text.is(i, "IF") && text.is(i - 1, "PARTITION") && !session.server().isTidb()
                  ? text.skip(i, "IF", "NOT", "EXISTS")
                  : i;
      if (next > i) {
        clause.add(text.slice(from, i - 1));
        from = next;
      }
    }
    return clause.add(text.slice(from, end - 1)).toString();
  }

  private static String rename(Ddl ddl) {
    Map<String, TableName> current = new HashMap<>();
    Map<String, TableName> eventual = new HashMap<>();
    for (Ddl.Subject subject : ddl.subjects()) {
      TableName former = new TableName(subject.formerDatabase(), subject.formerTable());
      TableName now = new TableName(subject.database(), subject.table().name());
      current.put(former.key(), former);
      eventual.put(now.key(), now);
    }
    Statement text = new Statement(ddl.sql());
    StringJoiner steps = new StringJoiner(", ", "RENAME TABLE ", "");
    for (int at = text.subject(); at < text.size(); at = text.find(at, ",") + 1) {
      TableName from = text.tableAt(at, ddl.database());
      TableName to = text.tableAt(text.afterName(at) + 1, ddl.database());
      from = Objects.requireNonNullElse(current.remove(from.key()), from);
      TableName spelled =
          eventual.getOrDefault(to.key(), new TableName(from.database(), to.table()));
      current.put(to.key(), spelled);
      steps.add(from.quoted() + " TO " + spelled.quoted());
    }
    return steps.toString();
  }

  private String collationIn(Ddl ddl) {
    Statement text = new Statement(ddl.sql());
    return Translation.collation(
        optionIn(text, "CHARSET", "SET"), optionIn(text, "COLLATE"), session.server());
  }

  private static String optionIn(Statement text, String... names) {
    String value =
        text.at(text.skip(text.find(3, names) + 1, "=")).unquoted().toLowerCase(Locale.ROOT);
    return value.matches("\\w+") && !value.equals("tiflash") ? value : "";
  }

  private Translation subjectOf(Ddl ddl) {
    Ddl.Subject subject = ddl.subjects().get(0);
    return new Translation(
        subject.database(), subject.json().getBytes(UTF_8), rules, session.server());
  }

  private static UnfitTableException unfollowable(Ddl ddl, String why) {
    return new UnfitTableException(
        "The target cannot follow a DDL of %s: %s. Leave the statement out with filter.event-filters, make the target's table match TiDB's, and add --resnapshot for it."
            .formatted(Names.quoted(ddl.database(), ddl.table()), why));
  }
}
