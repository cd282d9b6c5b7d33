package io.tideline.core.expression;

import com.google.common.base.CharMatcher;
import io.tideline.core.expression.Type.Kind;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** JSON functions, and comparisons of JSON with a literal. A JSON value is its text. */
final class JsonFunctions {
  /** TiDB calls a JSON double and an integer equal if they are closer than this. */
  private static final double TOLERANCE = 1e-8;

  /** A date, a time or bytes in a document print as such a string, but do not equal it. */
  private static final Pattern OTHER_THAN_STRING =
      Pattern.compile(
          "(?s)\\d{4}-\\d\\d-\\d\\d( [\\d:]{8}\\.\\d{6})?|-?[\\d:]{8,9}\\.\\d{6}|base64:type.*");

  private static final Pattern SCALAR =
      Pattern.compile("true|false|-?(0|[1-9]\\d{0,14})|\"[^\"\\\\\\p{Cntrl}]*+\"");

  private JsonFunctions() {}

  static Term extract(Call call) {
    return part(call, 1);
  }

  static Term unquote(Call call) {
    return document(call).map(Type.TEXT, json -> Utf8.encode(JsonText.unquoted((String) json)));
  }

  static Term length(Call call) {
    return part(call, 1)
        .map(
            Type.INTEGER,
            value -> {
              String json = (String) value;
              boolean scalar = !json.startsWith("[") && !json.startsWith("{");
              return BigDecimal.valueOf(scalar ? 1 : JsonText.children(json).size());
            });
  }

  static Term contains(Call call) {
    String candidate = call.constantText(1, "the candidate");
    if (!SCALAR.matcher(candidate).matches()) {
      throw call.refused("the candidate must be one JSON string, integer, true or false");
    }
    Object value =
        switch (candidate.charAt(0)) {
          case '"' -> plainString(call, JsonText.unquoted(candidate));
          case 't', 'f' -> Boolean.valueOf(candidate);
          default -> new BigDecimal(candidate);
        };
    return part(call, 2).map(Type.INTEGER, json -> Logic.of(holds((String) json, value)));
  }

  static Term containsPath(Call call) {
    String mode = call.constantText(1, "'one' or 'all'");
    if (!mode.equals("one") && !mode.equals("all")) {
      throw call.refused("the second argument must be 'one' or 'all'");
    }
    List<List<Object>> paths =
        IntStream.range(2, call.size()).mapToObj(index -> path(call, index)).toList();
    return document(call)
        .map(
            Type.INTEGER,
            json -> {
              long found =
                  paths.stream().filter(path -> JsonText.at((String) json, path) != null).count();
              return Logic.of(found >= (mode.equals("one") ? 1 : paths.size()));
            });
  }

  /** How a JSON value compares with a literal, which is the second operand of the result. */
  static Comparator<Object> order(Call call, Term literal) {
    Object constant = literal.constant();
    boolean equality = Set.of("=", "<>", "<=>").contains(call.name());
    Object value;
    if (literal.source() == Term.Source.TRUTH_LITERAL && equality) {
      value = Logic.isTrue(constant);
    } else if (literal.source() == Term.Source.LITERAL
        && constant instanceof String text
        && equality) {
      value = plainString(call, Utf8.decode(text));
    } else if (literal.source() == Term.Source.LITERAL
        && constant != null
        && literal.type().isNumber()) {
      value = literal.type().isInteger() ? constant : (Object) Numbers.toDouble(constant);
    } else {
      throw call.refused(
          "compare JSON with a number, test it for equality with a string, TRUE or FALSE, or use ->>");
    }
    return (json, unused) -> compare((String) json, value);
  }

  /** Only for a number does the sign mean more than "differs". */
  private static int compare(String json, Object value) {
    if (value instanceof String text) {
      return json.startsWith("\"") && JsonText.unquoted(json).equals(text) ? 0 : 1;
    } else if (value instanceof Boolean) {
      return json.equals(value.toString()) ? 0 : 1;
    } else if (!json.startsWith("-") && !Character.isDigit(json.charAt(0))) {
      // JSON's null sorts below all numbers, and every other type above them.
      return json.equals("null") ? -1 : 1;
    }
    boolean integer = CharMatcher.anyOf(".eE").matchesNoneOf(json);
    if (integer && value instanceof BigDecimal other) {
      return new BigDecimal(json).compareTo(other);
    }
    double difference = Double.parseDouble(json) - Numbers.toDouble(value);
    boolean mixed = integer || value instanceof BigDecimal;
    return mixed && Math.abs(difference) < TOLERANCE ? 0 : (int) Math.signum(difference);
  }

  private static boolean holds(String json, Object scalar) {
    return json.startsWith("[")
        ? JsonText.children(json).values().stream().anyMatch(element -> holds(element, scalar))
        : compare(json, scalar) == 0;
  }

  private static String plainString(Call call, String text) {
    if (OTHER_THAN_STRING.matcher(text).matches()) {
      throw call.refused("use ->> to compare with a date or a time");
    }
    return text;
  }

  private static Term document(Call call) {
    return call.get(0, type -> type.kind() == Kind.JSON);
  }

  /** The document, or its part at the path in an operand if the call has that operand. */
  private static Term part(Call call, int index) {
    Term document = document(call);
    if (index >= call.size()) {
      return document;
    }
    List<Object> path = path(call, index);
    return document.map(document.type(), json -> JsonText.at((String) json, path));
  }

  private static List<Object> path(Call call, int index) {
    List<Object> path = JsonText.path(call.constantText(index, "the path"));
    if (path == null) {
      throw call.refused("a path may have only keys and indexes, as in '$.a.\"b c\"[0]'");
    }
    return path;
  }
}
