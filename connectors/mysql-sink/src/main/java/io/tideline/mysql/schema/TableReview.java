package io.tideline.mysql.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.IndexInfo;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.sql.CreateText;
import io.tideline.core.rules.TableView;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds one of TiDB's tables against the target. Each text continues "Table x ", and names the next
 * step.
 *
 * @param errors what would stop the feed, or change values or merge rows unnoticed
 * @param warnings what stops it only for some values, and where the target makes values of its own
 */
public record TableReview(List<String> errors, List<String> warnings) {
  private static final int MAX_ROW_BYTES = 65535;
  private static final int MAX_KEY_BYTES = 3072;
  private static final List<String> INTEGERS =
      List.of("tinyint", "smallint", "mediumint", "int", "bigint");

  /**
   * @param target null if the table is yet to be created
   */
  public static TableReview of(Translation table, @Nullable TargetTable target) {
    TableReview review = new TableReview(new ArrayList<>(), new ArrayList<>());
    if (target != null) {
      review.compare(table.fittedTo(target), target);
    } else if (!table.server().isTidb()) {
      review.requireCreatable(table);
    }
    review.noteComputed(target == null ? table : table.fittedTo(target), target);
    return review;
  }

  private void noteComputed(Translation table, @Nullable TargetTable target) {
    List<String> virtual = new ArrayList<>();
    for (JsonNode json : table.kept("cols")) {
      ColumnInfo column = ColumnInfo.parse(json);
      String name = Names.quoted(column.name());
      if (!column.declared().generated() || column.hidden()) {
        continue;
      }
      if (!column.virtual() && table.mayBeComputedOtherwise(json)) {
        warnings.add(
            "has column %s generated in the target, which may compute other values than TiDB. Make it an ordinary column there, and the feed writes TiDB's."
                .formatted(name));
      } else if (!table.server().isTidb() && (target == null || target.hasColumn(column.name()))) {
        virtual.add(name);
      }
    }
    if (!virtual.isEmpty()) {
      warnings.add(
          "has virtual columns, for which the target may compute other values than TiDB: %s. Compare them by SELECT, since verify does not."
              .formatted(String.join(", ", virtual)));
    }
  }

  private void requireCreatable(Translation table) {
    String remedy = " Create it there by hand in a form that fits, or leave it out of the filter.";
    List<ColumnInfo> columns = table.kept("cols").stream().map(ColumnInfo::parse).toList();
    long rowBytes =
        columns.stream()
            .filter(column -> !column.virtual())
            .mapToLong(column -> bytesOf(column.type(), column.type().length()))
            .sum();
    if (rowBytes > MAX_ROW_BYTES) {
      errors.add(
          "has strings of up to %d bytes a row, and the target allows %d outside TEXT columns.%s"
              .formatted(rowBytes, MAX_ROW_BYTES, remedy));
    }
    for (JsonNode index : table.kept("index_info")) {
      String name = Names.quoted(MetaJson.name(index, "idx_name"));
      long keyBytes =
          CreateText.each(index.path("idx_cols"))
              .mapToLong(
                  part -> {
                    ColumnType type =
                        ColumnInfo.parse(
                                table.json().path("cols").path(part.path("offset").asInt()))
                            .type();
                    return bytesOf(
                        type,
                        part.path("length").asInt() > 0
                            ? part.path("length").asInt()
                            : type.length());
                  })
              .sum();
      if (keyBytes > MAX_KEY_BYTES) {
        errors.add(
            "has index %s of %d bytes, and the target allows %d.%s"
                .formatted(name, keyBytes, MAX_KEY_BYTES, remedy));
      }
    }
    if (table.isFlattened()) {
      warnings.add(
          "has a global unique index or a default partition, so it gets no partitions in the target, and dropping, truncating or exchanging one stops the feed. Delete such rows with DELETE.");
    }
    if (table.server().isMariadb()
        && columns.stream().anyMatch(column -> column.type().charset().equals("gb18030"))) {
      errors.add("uses gb18030, which MariaDB lacks." + remedy);
    }
  }

  private void compare(Translation table, TargetTable target) {
    TableView view = table.view();
    Matcher engine = Pattern.compile("(?m)^\\) ENGINE=(\\w+)").matcher(target.text());
    if (!engine.find() || !engine.group(1).matches("(?i)InnoDB|RocksDB")) {
      errors.add(
          "is a view in the target, or has an engine without transactions there. Make it an InnoDB table.");
      return;
    }
    List<Set<String>> uniqueKeys =
        Stream.concat(
                Stream.of(view.table().handleColumns()),
                view.table().indexes().stream().filter(IndexInfo::unique).map(IndexInfo::columns))
            .filter(key -> !key.isEmpty())
            .map(TableReview::namesOf)
            .toList();
    Set<String> unmatched = new TreeSet<>(target.columns().keySet());
    for (JsonNode json : table.kept("cols")) {
      ColumnInfo column = ColumnInfo.parse(json);
      String name = Names.lowerCase(column.name());
      unmatched.remove(name);
      if (!column.virtual() && !column.hidden()) {
        TargetTable.Column there = target.columns().get(name);
        ColumnType original = Objects.requireNonNull(table.original(name)).type();
        compare(
            column,
            Rounding.applies(original) ? original : column.type(),
            json.at("/type/Collate").asText(""),
            there,
            uniqueKeys.stream().anyMatch(key -> key.contains(name)));
        if (Rounding.applies(original)
            && there != null
            && there.size(2) >= original.scale()
            && !table.server().isTidb()) {
          warnings.add(
              "has column %s as %s in the target, which rounds TiDB's values again and can change their last bits. Declare it there without the digits."
                  .formatted(Names.quoted(column.name()), there.type()));
        }
      }
    }
    unmatched.stream()
        .filter(name -> Objects.requireNonNull(target.columns().get(name)).needsValue())
        .forEach(
            name ->
                errors.add(
                    "has a further column %s in the target, which needs a value. Give it a default, or drop it."
                        .formatted(Names.quoted(name))));
    Set<String> identity = namesOf(IntStream.of(view.identity()).mapToObj(view::column).toList());
    if (!identity.isEmpty()
        && target.indexes().values().stream()
            .noneMatch(index -> index.unique() && index.columns().equals(identity))) {
      errors.add("has no primary or unique key on %s in the target. Add one.".formatted(identity));
    }
    target
        .indexes()
        .forEach(
            (name, index) -> {
              if (index.unique()
                  && !index.columns().contains("")
                  && uniqueKeys.stream().noneMatch(index.columns()::containsAll)) {
                errors.add(
                    "has unique index %s in the target, which TiDB's rows need not meet. Drop it, or make it an ordinary index."
                        .formatted(Names.quoted(name)));
              }
              if (index.unique()) {
                index.prefixes().forEach((column, length) -> comparePrefix(table, column, length));
              }
            });
  }

  private void comparePrefix(Translation table, String column, int length) {
    if (table.kept("index_info").stream()
        .filter(index -> index.path("is_unique").asBoolean())
        .flatMap(index -> CreateText.each(index.path("idx_cols")))
        .filter(part -> MetaJson.name(part, "name").equalsIgnoreCase(column))
        .mapToInt(part -> part.path("length").asInt())
        .noneMatch(own -> own > 0 && own <= length)) {
      warnings.add(
          "has a unique key on only %d characters of %s in the target, so rows that begin alike stop the feed, or replace each other in safe-mode. Lengthen it."
              .formatted(length, Names.quoted(column)));
    }
  }

  private void compare(
      ColumnInfo column,
      ColumnType type,
      String collation,
      TargetTable.@Nullable Column there,
      boolean inKey) {
    String name = Names.quoted(column.name());
    if (there == null) {
      errors.add("lacks column %s in the target. Add it there.".formatted(name));
    } else if (there.generated() && !column.declared().generated()) {
      errors.add(
          "has column %s generated on one side only. Make the target's the same as TiDB's."
              .formatted(name));
    } else if (!keepsValues(type, there)) {
      errors.add(
          "has column %s as %s in the target, which would change TiDB's %s values. Give it TiDB's type."
              .formatted(name, there.type(), type.sqlType()));
    } else if (type.sqlType().isString()
        && !type.isBinaryString()
        && !collatesAlike(collation, there, inKey)) {
      errors.add(
          "has column %s with collation %s in the target, which could change values or merge keys. Make it %s."
              .formatted(name, there.collation(), collation));
    } else if (isNarrower(type, there)) {
      warnings.add(
          "has column %s as only %s in the target, so a larger value stops the feed. Widen it."
              .formatted(name, there.type()));
    }
  }

  /** False where the target would round, pad or renumber a value without an error. */
  private static boolean keepsValues(ColumnType type, TargetTable.Column there) {
    String kind = there.kind();
    boolean sameKind = kind.equalsIgnoreCase(type.sqlType().name());
    return switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
          INTEGERS.contains(kind) || kind.equals("decimal");
      case DECIMAL -> sameKind && Math.max(0, there.size(2)) >= type.scale();
      case FLOAT, DOUBLE ->
          (sameKind || kind.equals("double"))
              && (there.size(2) < 0 || (type.scale() >= 0 && there.size(2) >= type.scale()));
      case DATETIME, TIMESTAMP, TIME -> sameKind && Math.max(0, there.size(1)) >= type.scale();
      case ENUM, SET -> sameKind && hasLabels(type, there);
      case JSON -> sameKind || kind.endsWith("text");
      case DATE, YEAR, BIT, VECTOR, UNKNOWN -> sameKind;
      case CHAR, VARCHAR, VAR_STRING, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> {
        boolean fixed = type.sqlType() == SqlType.CHAR;
        yield type.isBinaryString()
            ? kind.matches("varbinary|.*blob")
                || (fixed && kind.equals("binary") && there.size(1) == type.length())
            : kind.matches("varchar|.*text") || (fixed && kind.equals("char"));
      }
    };
  }

  /** Values are written by position. Servers spell unusual characters of a label differently. */
  private static boolean hasLabels(ColumnType type, TargetTable.Column there) {
    String labels =
        type.elements().stream()
            .map(label -> label.matches("[\\w .,-]*") ? "'" + Pattern.quote(label) + "'" : ".*")
            .collect(Collectors.joining(","));
    return labels.contains(".*")
        || Pattern.compile("\\w+\\(" + labels + "[,)]").matcher(there.type()).lookingAt();
  }

  private static boolean collatesAlike(String collation, TargetTable.Column there, boolean inKey) {
    String theirs = String.valueOf(there.collation()).replace("utf8mb3", "utf8");
    return collation.isEmpty()
        || (inKey
            ? theirs.equals(collation)
            : theirs.startsWith("latin1") == collation.startsWith("latin1"));
  }

  private static boolean isNarrower(ColumnType type, TargetTable.Column there) {
    int width = INTEGERS.indexOf(type.sqlType().name().toLowerCase(Locale.ROOT));
    if (width >= 0 && INTEGERS.contains(there.kind())) {
      boolean unsigned = there.type().contains("unsigned");
      return (unsigned && !type.unsigned())
          || INTEGERS.indexOf(there.kind()) < width + (type.unsigned() && !unsigned ? 1 : 0);
    }
    return (type.sqlType().isString()
            || type.sqlType() == SqlType.DECIMAL
            || type.sqlType() == SqlType.BIT)
        && there.size(1) >= 0
        && there.size(1) < type.length();
  }

  /** Of a CHAR or VARCHAR with so many characters. Other types count for little beside them. */
  private static long bytesOf(ColumnType type, int characters) {
    if (!type.sqlType().isString() || type.sqlType().name().endsWith("TEXT")) {
      return 0;
    }
    return (long) characters
        * switch (type.charset()) {
          case "utf8mb4", "gb18030" -> 4;
          case "utf8" -> 3;
          case "gbk" -> 2;
          default -> 1;
        };
  }

  private static Set<String> namesOf(List<ColumnInfo> columns) {
    return columns.stream()
        .map(column -> Names.lowerCase(column.name()))
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
