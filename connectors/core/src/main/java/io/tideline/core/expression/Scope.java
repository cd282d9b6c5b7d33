package io.tideline.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.expression.Type.Kind;
import io.tideline.core.settings.Spelling;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Binds the names in an expression to the columns of one version of a table. */
final class Scope {
  /** CASE x WHEN repeats x for each WHEN, so nesting it multiplies the work for every row. */
  private static final int MOST_OPERATIONS = 10_000;

  private final TableInfo table;
  private final Map<Long, JsonNode> definitions = new HashMap<>();
  private final Map<Long, Term> bound = new HashMap<>();
  private int operations;

  Scope(byte[] definition) {
    table = TableInfo.parse(definition);
    MetaJson.parse(definition, "a table definition")
        .path("cols")
        .forEach(column -> definitions.put(column.path("id").asLong(), column));
  }

  Term bind(Syntax syntax) {
    if (syntax instanceof Syntax.Operation operation) {
      if (++operations > MOST_OPERATIONS) {
        throw new IllegalArgumentException(
            "it takes more than the limit of %d operations for each row"
                .formatted(MOST_OPERATIONS));
      }
      List<Term> operands = new ArrayList<>();
      for (Syntax operand : operation.operands()) {
        operands.add(bind(operand));
      }
      return Functions.bind(operation.name(), operands);
    }
    return syntax instanceof Syntax.Column column
        ? column(column.name())
        : ((Syntax.Literal) syntax).term();
  }

  private Term column(String name) {
    List<ColumnInfo> visible =
        table.allColumns().stream()
            .filter(column -> column.isPublic() && !column.hidden())
            .toList();
    for (ColumnInfo column : visible) {
      if (column.name().toLowerCase(Locale.ROOT).equals(name.toLowerCase(Locale.ROOT))) {
        Term term = bound.get(column.id());
        if (term == null) {
          term = column.virtual() ? computed(column) : stored(column);
          bound.put(column.id(), term);
        }
        return term;
      }
    }
    throw new IllegalArgumentException(
        "it has no column `%s`. The nearest is `%s`"
            .formatted(
                name, Spelling.nearest(name, visible.stream().map(ColumnInfo::name).toList())));
  }

  private Term stored(ColumnInfo column) {
    int place = table.rowColumns().indexOf(column);
    Type type = typeOf(column);
    Function<Row, Object> reader = reader(column.type(), type, place);
    return new Term(
        type,
        Term.Source.ROW,
        row -> Objects.requireNonNull(row).isNull(place) ? null : reader.apply(row));
  }

  private static Function<Row, Object> reader(ColumnType column, Type type, int place) {
    List<String> labels = column.elements().stream().map(Utf8::encode).toList();
    return switch (column.sqlType()) {
      case FLOAT -> row -> (double) (float) row.getDouble(place);
      case DOUBLE -> row -> row.getDouble(place);
      case DECIMAL -> row -> new BigDecimal(text(row, place));
      case DATE, DATETIME, TIMESTAMP -> row -> Times.completed(text(row, place));
      case JSON -> row -> text(row, place);
      case ENUM ->
          row -> {
            long position = row.getLong(place);
            return position < 1 || position > labels.size() ? "" : labels.get((int) position - 1);
          };
      case SET ->
          row ->
              IntStream.range(0, labels.size())
                  .filter(bit -> (row.getLong(place) >>> bit & 1) == 1)
                  .mapToObj(labels::get)
                  .collect(Collectors.joining(","));
      default ->
          switch (type.kind()) {
            case STRING ->
                row ->
                    new String(
                        row.array(place),
                        row.offset(place),
                        row.length(place),
                        StandardCharsets.ISO_8859_1);
            case UNSIGNED, BIT -> row -> Numbers.unsigned(row.getLong(place));
            default -> row -> BigDecimal.valueOf(row.getLong(place));
          };
    };
  }

  /** A virtual column is not in the row: it is its expression, converted to its type. */
  private Term computed(ColumnInfo column) {
    Type type = typeOf(column);
    try {
      Term value = bind(Parser.parse(definitionOf(column).path("generated_expr_string").asText()));
      return new Term(type, Term.Source.ROW, Assignment.of(value, column, type).evaluator());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "in its virtual column `%s`, %s".formatted(column.name(), e.getMessage()), e);
    }
  }

  private Type typeOf(ColumnInfo column) {
    ColumnType type = column.type();
    String collation = definitionOf(column).path("type").path("Collate").asText("");
    return switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
          type.unsigned() ? Type.UNSIGNED : Type.INTEGER;
      case DECIMAL -> Type.decimal(Math.max(0, type.scale()));
      case FLOAT, DOUBLE -> Type.DOUBLE;
      case BIT -> Type.of(Kind.BIT);
      case YEAR -> Type.of(Kind.YEAR);
      case DATE -> Type.of(Kind.DATE);
      case DATETIME, TIMESTAMP -> Type.of(Kind.DATETIME);
      case TIME -> Type.of(Kind.TIME);
      case JSON -> Type.of(Kind.JSON);
      case VECTOR, UNKNOWN -> throw unsupported(column, "the type " + type.sqlType());
      default -> {
        // TiDB converts GBK before it counts or compares, and a binary label is not kept as text.
        if (!Set.of("utf8mb4", "utf8", "ascii", "latin1").contains(type.charset())
            && !type.isBinaryString()) {
          throw unsupported(column, "the character set " + type.charset());
        }
        yield Type.string(type.isBinaryString() ? "binary" : collation, false);
      }
    };
  }

  private JsonNode definitionOf(ColumnInfo column) {
    return Objects.requireNonNull(definitions.get(column.id()));
  }

  private static String text(Row row, int place) {
    TextBuffer text = new TextBuffer();
    row.appendText(place, text);
    return new String(text.array(), 0, text.length(), UTF_8);
  }

  private static IllegalArgumentException unsupported(ColumnInfo column, String what) {
    return new IllegalArgumentException(
        "column `%s` has %s, which is not supported".formatted(column.name(), what));
  }
}
