package io.tideline.codec.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.RoutingMarks;
import io.tideline.codec.schema.TableName;
import java.util.function.UnaryOperator;

/** Puts the routed names into definitions and statements. */
public record RoutedNames(UnaryOperator<TableName> targetOf) {
  /** A table or view with its own name, its parents and the tables of its query routed. */
  public JsonNode definition(TableName source, JsonNode stored) {
    ObjectNode table = stored.deepCopy();
    TableName target = targetOf.apply(source);
    if (!target.equals(source)) {
      setName(table, "name", target.table());
      RoutingMarks.put(table, RoutingMarks.SOURCE, source);
    }
    for (JsonNode key : table.path("fk_info")) {
      TableName parent = CreateText.parent(source.database(), key);
      TableName routed = targetOf.apply(parent);
      if (!routed.equals(CreateText.parent(target.database(), key))) {
        setName((ObjectNode) key, "ref_schema", routed.database());
        setName((ObjectNode) key, "ref_table", routed.table());
      }
    }
    if (table.get("view") instanceof ObjectNode view) {
      view.put("view_select", query(view.path("view_select").asText("")));
    }
    return table;
  }

  /** An ALTER TABLE, a TRUNCATE, or the CREATE or DROP of an index. */
  public String alteration(String sql, TableName source) {
    Statement text = new Statement(sql);
    int subject =
        text.is(0, "TRUNCATE")
            ? text.skip(1, "TABLE")
            : text.is(0, "CREATE", "DROP") ? text.find(0, "ON") + 1 : text.subject();
    TableName target = targetOf.apply(source);
    if (!target.equals(source) && text.at(subject).isName()) {
      text.replace(subject, text.afterName(subject) - 1, target.quoted());
    }
    for (int i = text.afterName(subject); i < text.size(); i++) {
      if (text.is(i, "REFERENCES")) {
        int name = i + 1;
        TableName parent = targetOf.apply(text.tableAt(name, source.database()));
        i = text.afterName(name) - 1;
        if (!parent.equals(text.tableAt(name, target.database()))) {
          text.replace(name, i, parent.quoted());
        }
      } else if (text.is(i, "TABLE")) {
        // The other table of an exchange, which the caller has named.
        i = text.afterName(i + 1) - 1;
      } else if (text.at(i).isName() && text.isQualified(i) && !target.equals(source)) {
        int table = text.isQualified(i + 2) ? i + 2 : i;
        if (text.at(table).unquoted().equalsIgnoreCase(source.table())) {
          // A column that is named with its table.
          text.replace(i, table + 1, "");
        }
        i = table + 1;
      }
    }
    return text.text();
  }

  /**
   * TiDB stores a view's query with every table's database, and every name quoted. A table that
   * gets another name keeps its own as an alias, since columns may be named with it.
   */
  private String query(String sql) {
    Statement text = new Statement(sql);
    for (int i = 0; i < text.size(); i++) {
      if (text.at(i).kind() != Token.Kind.QUOTED_NAME || !text.isQualified(i)) {
        continue;
      }
      TableName source = text.tableAt(i, "");
      TableName target = targetOf.apply(source);
      boolean renamed = !target.table().equals(source.table());
      String own = Names.quoted(source.table());
      if (!target.equals(source) && text.isQualified(i + 2)) {
        text.replace(i, i + 2, renamed ? own : target.quoted());
      } else if (!target.equals(source) && isTable(text, i)) {
        int last = text.is(i + 3, "PARTITION") ? text.closing(i + 4) : i + 2;
        String partitions = last > i + 2 ? " " + text.slice(i + 3, last) : "";
        String alias = renamed && !text.is(last + 1, "AS") ? " AS " + own : "";
        text.replace(i, last, target.quoted() + partitions + alias);
      }
      i += 2;
    }
    return text.text();
  }

  /** Whether two names with a dot between them are a table, and not a column with its table. */
  private static boolean isTable(Statement text, int name) {
    int before = name - 1;
    while (text.is(before, "(")) {
      before--;
    }
    if (!text.is(before, "FROM")) {
      return text.is(before, "JOIN", "STRAIGHT_JOIN");
    }
    // EXTRACT and TRIM have a FROM too.
    int depth = text.at(before).depth();
    while (before >= 0 && text.at(before).depth() >= depth) {
      if (text.at(before).depth() == depth && text.is(before, "SELECT")) {
        return true;
      }
      before--;
    }
    return false;
  }

  private static void setName(ObjectNode owner, String field, String name) {
    owner.putObject(field).put("O", name).put("L", Names.lowerCase(name));
  }
}
