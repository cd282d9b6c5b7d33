package io.tideline.e2e.expressions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.expression.EvaluationException;
import io.tideline.core.expression.Expression;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a real TiDB stored for a table, and what its SELECT gave for some expressions.
 *
 * @param table its definition, as TiDB stores it
 * @param rows each row's key and value
 * @param answers for each expression, its value in each row. A string has a char for each byte
 */
record Answers(
    String zone, JsonNode table, List<byte[][]> rows, Map<String, List<String>> answers) {
  /** In place of the values of a query that TiDB answered with an error. */
  static final String FAILED = "<error>";

  /**
   * @param stops how often each cause kept the product from a value that TiDB has
   */
  record Comparison(int equal, Map<String, Integer> stops, List<String> differences) {}

  byte[] definition() {
    return table.toString().getBytes(UTF_8);
  }

  Comparison compare() {
    RowDecoder decoder = new RowDecoder(TableInfo.parse(definition()), ZoneId.of(zone));
    List<Row> decoded = rows.stream().map(row -> decoder.decode(row[0], row[1])).toList();
    int equal = 0;
    Map<String, Integer> stops = new TreeMap<>();
    List<String> differences = new ArrayList<>();
    for (Map.Entry<String, List<String>> entry : answers.entrySet()) {
      Expression expression = Expression.compile(entry.getKey(), definition());
      for (int id = 0; id < decoded.size(); id++) {
        String answer = entry.getValue().get(id);
        if (FAILED.equals(answer)) {
          continue;
        }
        try {
          Object value = expression.valueOf(decoded.get(id));
          if (!same(value, answer, entry.getKey())) {
            differences.add(
                "%s in row %d is [%s], not [%s]".formatted(entry.getKey(), id, answer, value));
            break;
          }
          equal++;
        } catch (EvaluationException e) {
          stops.merge(e.getMessage(), 1, Integer::sum);
        }
      }
    }
    return new Comparison(equal, stops, differences);
  }

  private static boolean same(Object value, String answer, String expression) {
    if (value == null || answer == null) {
      return value == null && answer == null;
    } else if (value instanceof BigDecimal exact) {
      // SELECT rounds a quotient to show it.
      BigDecimal shown = new BigDecimal(answer);
      return shown.compareTo(
              expression.contains("/")
                  ? exact.setScale(shown.scale(), RoundingMode.HALF_UP)
                  : exact)
          == 0;
    } else if (value instanceof Double real) {
      return real == Double.parseDouble(answer);
    }
    String midnight = "0000-00-00 00:00:00.000000";
    return value.equals(answer)
        || (answer.matches("\\d{4}-\\d\\d-\\d\\d[ \\d:.]*")
            && value.equals(answer + midnight.substring(answer.length())));
  }
}
