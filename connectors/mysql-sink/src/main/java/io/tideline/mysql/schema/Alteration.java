package io.tideline.mysql.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.IndexInfo;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.sql.ColumnText;
import io.tideline.codec.sql.CreateText;
import io.tideline.codec.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites an ALTER TABLE, CREATE INDEX or DROP INDEX for the target, clause by clause. The text
 * says what changes, and the table's definition what it becomes: the author's words could mean
 * another collation there, or name what only TiDB has. A clause that the target's table has no need
 * of is left out.
 */
final class Alteration {
  private final Statement text;
  private final Translation table;
  private final TargetTable target;
  private final Set<String> formerIndexes;
  private final boolean toTidb;
  private final List<String> clauses = new ArrayList<>();
  private final Set<String> addedColumns = new HashSet<>();
  private final List<ColumnInfo> formerColumns;
  private final List<Conversion> conversions = new ArrayList<>();
  private boolean addsKeys;
  private boolean redefinesCounter;

  /**
   * @param table as the statement left it
   * @param before null if it is not known
   */
  Alteration(String sql, Translation table, @Nullable TableInfo before, TargetTable target) {
    text = new Statement(sql);
    this.table = table;
    this.target = target;
    formerIndexes =
        before == null
            ? Set.of()
            : before.indexes().stream()
                .filter(IndexInfo::isPublic)
                .map(IndexInfo::name)
                .collect(Collectors.toSet());
    formerColumns = before == null ? List.of() : before.rowColumns();
    toTidb = table.server().isTidb();
  }

  /** Null if nothing is left to do. */
  @Nullable String sql() {
    if (text.is(0, "CREATE")) {
      addsKeys = true;
    } else if (text.is(0, "DROP")) {
      dropIndex(text.at(text.skip(2, "IF", "EXISTS")).unquoted());
    } else {
      for (int first = text.afterName(text.subject());
          first < text.size();
          first = text.find(first, ",", ";") + 1) {
        clause(first, text.find(first, ",", ";") - 1);
      }
    }
    if (addsKeys) {
      addKeys();
    }
    if (!redefinesCounter
        && clauses.stream()
            .anyMatch(clause -> clause.matches("(?s)(ADD|DROP) (PRIMARY|UNIQUE|KEY|INDEX) .*"))) {
      clauses.addAll(table.autoIncrementChanges(target));
    }
    return clauses.isEmpty()
        ? null
        : "ALTER TABLE " + table.name().quoted() + " " + String.join(", ", clauses);
  }

  /** Of the stored columns that {@link #sql} has redefined. */
  List<Conversion> conversions() {
    return conversions;
  }

  private void clause(int first, int last) {
    int column = text.skip(first + 1, "COLUMN", "IF", "NOT", "EXISTS");
    switch (text.at(first).text().toUpperCase(Locale.ROOT)) {
      case "ADD" -> add(first, column, last);
      case "DROP" -> drop(first + 1, column);
      case "MODIFY" -> redefine(nameAt(column), nameAt(column), first, last);
      case "CHANGE" -> redefine(nameAt(column), nameAt(text.afterName(column)), first, last);
      case "RENAME" ->
          keepIf(
              text.is(first + 1, "COLUMN")
                  ? target.hasColumn(nameAt(first + 2))
                  : target.hasIndex(nameAt(first + 2)),
              first,
              last);
      case "ALTER" -> alter(first, column, last);
      default -> options(first, last);
    }
  }

  private void add(int first, int column, int last) {
    if (toTidb && text.find(first, "FOREIGN") <= last) {
      // TiDB adds the key's index itself, and refuses a statement that does too.
      clauses.add(text.slice(first, last));
    } else if (text.is(
            first + 1,
            "CONSTRAINT",
            "INDEX",
            "KEY",
            "UNIQUE",
            "PRIMARY",
            "FULLTEXT",
            "FOREIGN",
            "CHECK")
        || text.is(first + 2, "INDEX")) {
      addsKeys = true;
    } else if (text.is(column, "(")) {
      addsKeys = true;
      for (int i = column; i < last; i++) {
        if (i == column || (text.is(i, ",") && text.at(i).depth() == 1)) {
          addColumn(nameAt(i + 1), null, "");
        }
      }
    } else {
      addColumn(
          nameAt(column),
          toTidb && place(last) != null && !table.changes(nameAt(column))
              ? text.slice(first, last)
              : null,
          Objects.requireNonNullElse(place(last), ""));
    }
  }

  private void addColumn(String name, @Nullable String asWritten, String place) {
    String definition = table.columnText(name);
    if (definition != null && !target.hasColumn(name) && addedColumns.add(Names.lowerCase(name))) {
      clauses.add(asWritten != null ? asWritten : "ADD COLUMN " + definition + place);
    }
  }

  private void drop(int what, int column) {
    if (text.is(what, "INDEX", "KEY")) {
      dropIndex(nameAt(text.skip(what + 1, "IF", "EXISTS")));
    } else if (text.is(what, "PRIMARY")) {
      dropIndex("PRIMARY");
    } else if (text.is(what, "FOREIGN")) {
      dropConstraint("FOREIGN KEY", nameAt(text.skip(what + 2, "IF", "EXISTS")));
    } else if (text.is(what, "CHECK", "CONSTRAINT")) {
      dropConstraint("CONSTRAINT", nameAt(what + 1));
    } else if (target.hasColumn(nameAt(column))) {
      clauses.add("DROP COLUMN " + Names.quoted(nameAt(column)));
    }
  }

  private void dropIndex(String name) {
    if (target.hasIndex(name)) {
      clauses.add(DdlText.dropIndex(name));
    }
  }

  private void dropConstraint(String kind, String name) {
    String there = constraint(name);
    if (there != null) {
      clauses.add("DROP " + kind + " " + Names.quoted(there));
    }
  }

  /** The target's name for a foreign key or a check; null if it has none. */
  private @Nullable String constraint(String name) {
    String there = target.constraint(name.replaceFirst("_t" + table.view().table().id() + "$", ""));
    if (there != null || toTidb) {
      return there;
    }
    String renamed = target.renamedConstraint(name, table.name().table());
    // TiDB numbers new ones by the new name, and those are others.
    return renamed == null || table.constraintNames().anyMatch(renamed::equalsIgnoreCase)
        ? null
        : renamed;
  }

  private void redefine(String former, String name, int first, int last) {
    String definition = table.columnText(name);
    if (definition == null || !target.hasColumn(former)) {
      return;
    }
    noteConversion(former, name);
    String place = place(last);
    clauses.add(
        toTidb && place != null && !table.changes(name)
            ? text.slice(first, last)
            : "CHANGE COLUMN "
                + Names.quoted(former)
                + " "
                + definition
                + Objects.requireNonNullElse(place, ""));
  }

  private void noteConversion(String former, String name) {
    ColumnType translated = ColumnInfo.parse(ColumnText.named(table.json(), name)).type();
    ColumnInfo original = table.original(name);
    ColumnType type =
        original != null && Rounding.applies(original.type()) ? original.type() : translated;
    redefinesCounter |=
        formerColumns.stream()
            .anyMatch(
                column ->
                    column.name().equalsIgnoreCase(former) && column.declared().autoIncrement());
    formerColumns.stream()
        .filter(column -> column.name().equalsIgnoreCase(former))
        .forEach(column -> conversions.add(new Conversion(former, column.type(), type)));
  }

  private void alter(int first, int column, int last) {
    if (text.is(first + 1, "INDEX")) {
      keepIf(target.hasIndex(nameAt(first + 2)) && !table.server().isMariadb(), first, last);
    } else if (!text.is(first + 1, "CHECK", "CONSTRAINT")) {
      redefine(nameAt(column), nameAt(column), first, last);
    } else if (toTidb) {
      keepIf(target.constraint(nameAt(first + 2)) != null, first, last);
    } else if (text.is(last - 1, "NOT")) {
      dropConstraint("CONSTRAINT", nameAt(first + 2));
    } else {
      addsKeys = true;
    }
  }

  private void options(int first, int last) {
    if (toTidb) {
      keepIf(!has(first, last, "PLACEMENT", "TIFLASH", "ALGORITHM", "LOCK"), first, last);
      return;
    }
    if (has(first, last, "COMMENT")) {
      clauses.add("COMMENT " + ColumnText.literal(table.json().path("comment").asText("")));
    }
    if (has(first, last, "CHARSET", "CHARACTER", "CHAR", "COLLATE")) {
      clauses.add("DEFAULT" + CreateText.collation(table.json()));
    }
    if (text.is(first, "CONVERT")) {
      convertColumns();
    }
  }

  /**
   * One by one, since the target's CONVERT TO would also widen a TEXT and relabel MariaDB's JSON.
   */
  private void convertColumns() {
    for (JsonNode json : table.kept("cols")) {
      ColumnInfo column = ColumnInfo.parse(json);
      if (!column.hidden()
          && !column.type().charset().equals("binary")
          && target.hasColumn(column.name())) {
        noteConversion(column.name(), column.name());
        clauses.add("MODIFY COLUMN " + table.columnText(column.name()));
      }
    }
  }

  /** An index that an older statement made, and the target lacks, was left out there on purpose. */
  private void addKeys() {
    for (JsonNode index : table.kept("index_info")) {
      String name = MetaJson.name(index, "idx_name");
      boolean named =
          IntStream.range(0, text.size())
              .anyMatch(i -> text.at(i).unquoted().equalsIgnoreCase(name));
      if (!target.hasIndex(name) && (named || !formerIndexes.contains(name))) {
        clauses.add("ADD " + CreateText.index(index, table.json()));
      }
    }
    if (has(0, text.size(), "FOREIGN")) {
      table
          .each("fk_info")
          .filter(key -> constraint(MetaJson.name(key, "fk_name")) == null)
          .forEach(key -> clauses.add("ADD " + CreateText.foreignKey(key)));
    }
    if (has(0, text.size(), "CHECK", "ENFORCED")) {
      table.kept("constraint_info").stream()
          .filter(check -> constraint(MetaJson.name(check, "constraint_name")) == null)
          .forEach(check -> clauses.add("ADD " + CreateText.check(check)));
    }
  }

  /** The FIRST or AFTER that ends a clause. Null if it names a column that the target lacks. */
  private @Nullable String place(int last) {
    if (!text.is(last - 1, "AFTER")) {
      return text.is(last, "FIRST") ? " FIRST" : "";
    }
    String other = nameAt(last);
    return target.hasColumn(other) || addedColumns.contains(Names.lowerCase(other))
        ? " AFTER " + Names.quoted(other)
        : null;
  }

  private void keepIf(boolean wanted, int first, int last) {
    if (wanted) {
      clauses.add(text.slice(first, last));
    }
  }

  private boolean has(int first, int last, String... anyOf) {
    return IntStream.rangeClosed(first, last).anyMatch(i -> text.is(i, anyOf));
  }

  private String nameAt(int position) {
    return text.at(text.afterName(position) - 1).unquoted();
  }
}
