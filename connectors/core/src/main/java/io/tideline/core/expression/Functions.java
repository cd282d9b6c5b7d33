package io.tideline.core.expression;

import io.tideline.core.expression.Type.Kind;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Every function and operator that is supported. */
final class Functions {
  private static final int ANY = Integer.MAX_VALUE;

  private record Entry(int least, int most, Function<Call, Term> binder) {}

  private static final Map<String, Entry> ALL = new HashMap<>();

  static {
    add("=,<>,<,<=,>,>=,<=>", 2, 2, Comparisons::compare);
    add("IN", 2, ANY, Comparisons::in);
    add("BETWEEN", 3, 3, Comparisons::between);
    add("LIKE", 3, 3, Like::bind);

    add("AND,OR", 2, 2, Logic::junction);
    add("XOR", 2, 2, Logic::xor);
    add("NOT", 1, 1, Logic::not);
    add("IS TRUE,IS FALSE", 1, 1, Logic::is);
    add("ISNULL", 1, 1, Logic::isNull);

    add("IF", 3, 3, Branches::choose);
    add("CASE", 3, ANY, Branches::choose);
    add("IFNULL", 2, 2, Branches::coalesce);
    add("COALESCE", 1, ANY, Branches::coalesce);
    add("NULLIF", 2, 2, Branches::nullIf);

    add("+", 2, 2, Functions::sum);
    add("-", 1, 2, call -> call.size() == 1 ? Numbers.negate(call) : sum(call));
    add("*", 2, 2, Numbers::arithmetic);
    add("/", 2, 2, Numbers::divide);
    add("DIV", 2, 2, Numbers::divideWhole);
    add("%,MOD", 2, 2, Numbers::remainder);
    add("&,|", 2, 2, Numbers::bits);
    add("ABS", 1, 1, Numbers::abs);
    add("FLOOR,CEIL,CEILING", 1, 1, Numbers::whole);
    add("ROUND", 1, 2, Numbers::round);

    add("LENGTH,OCTET_LENGTH,CHAR_LENGTH,CHARACTER_LENGTH", 1, 1, Texts::length);
    add("LOWER,LCASE,UPPER,UCASE", 1, 1, Texts::changeCase);
    add("TRIM,LTRIM,RTRIM", 1, 1, Texts::trim);
    add("CONCAT", 1, ANY, Texts::concat);
    add("LEFT,RIGHT", 2, 2, Texts::end);
    add("SUBSTRING,SUBSTR", 2, 3, Texts::substring);
    add("SUBSTRING_INDEX", 3, 3, Texts::substringIndex);
    add("REPLACE", 3, 3, Texts::replace);
    add("CAST AS BINARY", 1, 1, Texts::binary);

    add("YEAR,QUARTER,MONTH,DAY,DAYOFMONTH,HOUR,MINUTE,SECOND", 1, 1, Times::field);
    add("DAYOFWEEK,WEEKDAY,DAYOFYEAR", 1, 1, Times::dayNumber);
    add("DATE,CAST AS DATE", 1, 1, Times::date);
    add(
        "TIMESTAMP",
        1,
        1,
        call -> Times.moment(call, call.get(0)).map(Type.of(Kind.DATETIME), same -> same));
    add("DATEDIFF", 2, 2, Times::daysBetween);
    add("DATE_ADD,DATE_SUB", 2, 2, Times::shift);
    add("DATE_FORMAT", 2, 2, Times::format);
    for (String unit : List.of("YEAR", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND")) {
      add("INTERVAL " + unit, 1, 1, call -> Times.interval(call, ChronoUnit.valueOf(unit + "S")));
    }

    add("JSON_EXTRACT", 2, 2, JsonFunctions::extract);
    add("JSON_UNQUOTE", 1, 1, JsonFunctions::unquote);
    add("JSON_LENGTH", 1, 2, JsonFunctions::length);
    add("JSON_CONTAINS", 2, 3, JsonFunctions::contains);
    add("JSON_CONTAINS_PATH", 3, ANY, JsonFunctions::containsPath);
  }

  private Functions() {}

  static void require(String name) {
    entry(name);
  }

  static void require(String name, int operands) {
    if (operands < entry(name).least || operands > entry(name).most) {
      throw new IllegalArgumentException(
          "%s is not supported with %d argument(s)".formatted(name, operands));
    }
  }

  static Term bind(String name, List<Term> operands) {
    return entry(name).binder.apply(new Call(name, operands));
  }

  private static Entry entry(String name) {
    Entry entry = ALL.get(name);
    if (entry == null) {
      throw new IllegalArgumentException(
          (name.contains(" ") ? name : "the function " + name) + " is not supported");
    }
    return entry;
  }

  private static Term sum(Call call) {
    return call.get(1).is(Kind.INTERVAL) ? Times.shift(call) : Numbers.arithmetic(call);
  }

  private static void add(String names, int least, int most, Function<Call, Term> binder) {
    for (String name : names.split(",", -1)) {
      ALL.put(name, new Entry(least, most, binder));
    }
  }
}
