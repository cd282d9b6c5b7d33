package io.tideline.e2e.expressions;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table of every type, with seeded rows for it and expressions over it. */
final class RandomSql {
  private static final String WORDS =
      "''|' '|'a'|'A'|'a '|'a\\t'|' ab '|'ab'|'Ab'|'b'|'a%b'|'a_b'|'a\\\\b'|'it''s'|'12'|'x,y,z'|'aaa'";
  private static final String TEXTS = WORDS + "|'é'|'É'|'e'|'ß'|'s'|'İı'|'中文'|'añb'";
  private static final String EMOJI = TEXTS + "|'😀'|'a😁b'";
  private static final String DATES =
      "'2024-01-31'|'2024-02-29'|'2023-12-31'|'2024-03-31'|'2024-10-27'|'1999-01-01'";
  private static final String MOMENTS =
      DATES
          + "|'2024-03-31 01:30:00'|'2024-03-31 03:30:00'|'2024-10-27 02:30:00'|'2024-02-29 23:59:59.999'|'2024-01-31 00:00:00.5'";
  private static final String ODD_DATES =
      "|'0000-00-00'|'2024-00-10'|'2024-05-00'|'9999-12-31'|'1000-01-01'";
  private static final String TIMES =
      "'00:00:00'|'12:30:00'|'12:30:00.5'|'-01:00:00'|'100:00:00'|'09:59:59.999'";
  private static final String SMALL = "0|1|2|3|-1|-2|7|10|12|100";
  private static final String DOCUMENTS =
      "'null'|'1'|'\"a\"'|'[]'|'{}'|'[1, 2.0, [3, \"a\"], true]'|'{\"a\": 1, \"b\": \"a\"}'|'{\"a\": 1.5, \"b\": \"A \", \"c d\": [7]}'"
          + "|'{\"a\": null, \"b\": true}'|'{\"a\": {\"b\": [1, \"é\"]}, \"b\": \"\\\\\"q\\\\\"\\\\n<\"}'|'{\"a\": \"1\", \"b\": false}'"
          + "|'{\"a\": 1.000000001, \"b\": 18446744073709551615}'|'{\"a\": -1e30, \"b\": [{\"a\": 2}]}'"
          + "|JSON_OBJECT('a', DATE '2024-01-31', 'b', x'61')";

  /** Each stored column's definition, and the values that it takes. */
  private static final List<List<String>> COLUMNS =
      List.of(
          List.of("i INT", SMALL + "|2147483647|-2147483648"),
          List.of("n TINYINT NOT NULL", SMALL + "|127|-128"),
          List.of(
              "big BIGINT", SMALL + "|9007199254740993|9223372036854775807|-9223372036854775808"),
          List.of("u BIGINT UNSIGNED", "0|1|2|7|100|9223372036854775808|18446744073709551615"),
          List.of("z INT(4) ZEROFILL", "0|1|12|100"),
          List.of("m DECIMAL(10,2)", SMALL + "|1.5|-2.5|0.1|0.33|99999.99"),
          List.of(
              "wide DECIMAL(30,10)",
              SMALL + "|0.1|0.3333333333|-0.0000000001|12345678901234567890.5"),
          List.of("um DECIMAL(6,1) UNSIGNED", "0|1|1.5|7|99999.9"),
          List.of("f FLOAT", SMALL + "|0.1|1.5|16777217"),
          List.of("g DOUBLE", SMALL + "|0.1|1.5|-2.5|1e100|9007199254740992"),
          List.of("flag BIT(1)", "0|1"),
          List.of("bits BIT(64)", "0|1|7|18446744073709551615"),
          List.of("y YEAR", "0|1999|2024|2155"),
          List.of("s VARCHAR(20)", EMOJI),
          List.of("c CHAR(8)", EMOJI),
          List.of("ci VARCHAR(20) COLLATE utf8mb4_general_ci", EMOJI),
          List.of("nopad TEXT COLLATE utf8mb4_0900_bin", EMOJI),
          List.of("uca VARCHAR(20) COLLATE utf8mb4_unicode_ci", EMOJI),
          List.of("mb3 VARCHAR(20) CHARSET utf8 COLLATE utf8_general_ci", TEXTS),
          List.of("latin VARCHAR(20) CHARSET latin1", TEXTS),
          List.of("plain VARCHAR(20) CHARSET ascii", WORDS),
          List.of("raw VARBINARY(20)", EMOJI + "|x'ff00'"),
          List.of("padded BINARY(2)", "''|'a'|'ab'|'é'"),
          List.of("e ENUM('b', 'a', 'Ab', '12') COLLATE utf8mb4_general_ci", "1|2|3|4"),
          List.of("tags SET('b', 'a', 'é')", "0|1|2|3|7"),
          List.of("d DATE", DATES + ODD_DATES),
          List.of("dt DATETIME(3)", MOMENTS + ODD_DATES),
          List.of("ts TIMESTAMP(3) NULL", MOMENTS + "|'0000-00-00'"),
          List.of("t TIME(1)", TIMES),
          List.of("j JSON", DOCUMENTS));

  private static final String VIRTUAL =
      "vm DECIMAL(20,1) AS (CASE WHEN n > 2 THEN m * 0.9 ELSE m / 3 END), vb BOOLEAN AS (n > 2 AND s <> 'a\\\\b'),"
          + " vi BIGINT AS (vm + n MOD 3), vs VARCHAR(60) COLLATE utf8mb4_general_ci AS (CONCAT(s, 'é''s')),"
          + " vj VARCHAR(60) AS (j->>'$.b'), vd DATE AS (DATE(IF(MONTH(dt) * DAY(dt) BETWEEN 1 AND 100, dt, NULL)) + INTERVAL 1 DAY)";

  /**
   * A grammar. A capital letter in braces stands for one of its choices: the leaves, or while depth
   * is left, mostly the forms. Operands are often not in parentheses, so precedence is tested too.
   */
  private static final Map<Character, List<String>> LEAVES = new HashMap<>();

  private static final Map<Character, List<String>> FORMS = new HashMap<>();
  private static final Pattern SYMBOL = Pattern.compile("\\{([A-Z])}");

  static {
    define('O', "=|=|<>|!=|<|<=|>|>=|<=>", "");
    define('K', SMALL, "");
    define('U', "DAY|DAY|MONTH|YEAR|WEEK|HOUR|MINUTE|SECOND", "");
    define(
        'P',
        "'$'|'$.a'|'$.a'|'$.b'|'$.b'|'$[0]'|'$[1]'|'$[2][1]'|'$.a.b[1]'|'$.\"c d\"[0]'|'$.b[0].a'|'$.x'",
        "");
    define(
        'L',
        "'%'|'a%'|'%b'|'_'|'a_b'|'a\\_b'|'a\\%b'|'%A%'|'a'|'_ '|'%e%'|'__'|'%a%a'|'a\\\\\\\\b'|'%\\\\'|'a!%b' ESCAPE '!'",
        "");
    define('M', MOMENTS, "");
    define('T', "t|t|" + TIMES, "");
    define('Q', EMOJI + "|\"a\"", "");
    define(
        'I',
        "i|n|n|`big`|u|z|vi|vb|{K}|{K}|{K}|9223372036854775808|-9223372036854775808|TRUE",
        "{I} + {I}|{I} - {I}|{I} * {I}|{I} DIV {I}|{I} % {I}|{I} MOD {I}|MOD({I}, {I})|({I})|-{I}|- {I}|ABS({I})|({I} & {I})|{I} ¦ {I} & {I}|(bits & {I})"
            + "|({B})|LENGTH({S})|CHAR_LENGTH({S})|YEAR({D})|QUARTER({D})|MONTH({D})|DAY({D})|HOUR({D})|MINUTE({D})|SECOND({D})"
            + "|DAYOFWEEK({D})|WEEKDAY({D})|DAYOFYEAR({D})|DATEDIFF({D}, {D})|DATEDIFF({D}, {M})|JSON_LENGTH({J})|JSON_LENGTH(j, {P})"
            + "|IF({B}, {I}, {I})|IFNULL({I}, {I})|NULLIF({I}, {I})|CASE {I} WHEN {I} THEN {I} WHEN {K} THEN {I} END");
    define(
        'N',
        "m|m|um|wide|vm|f|g|{I}|{I}|{I}|0.1|1.5|-2.50|.33|0.3333|1e0|1.5e-1|1e2",
        "{I}|{N} + {N}|{N} - {N}|{N} * {N}|{N} / {N}|{N} / {I} * 1000000000000|{N} % {N}|({N})|-{N}|ABS({N})|FLOOR({N})|CEIL({N})"
            + "|ROUND({N})|ROUND({N}, 1)|ROUND({N} / {N}, 6)|IF({B}, {N}, {N})|COALESCE({N}, {N}, NULL)|NULLIF({N}, {N})"
            + "|CASE WHEN {B} THEN {N} WHEN {B} THEN NULL ELSE {N} END");
    define(
        'S',
        "s|s|c|ci|CI|nopad|uca|mb3|latin|plain|raw|padded|e|tags|vs|vj|{Q}|{Q}|{Q}|{Q}",
        "LOWER({S})|UPPER({S})|TRIM({S})|LTRIM({S})|RTRIM({S})|CONCAT({S}, {Q})|CONCAT({S}, {I}, {S})|LEFT({S}, {I})|RIGHT({S}, {K})"
            + "|SUBSTRING({S}, {K})|SUBSTR({S}, {I}, {I})|SUBSTRING_INDEX({S}, {Q}, {K})|SUBSTRING_INDEX({S}, 'aa', {K})|REPLACE({S}, {Q}, {S})"
            + "|CAST({S} AS BINARY)|j->>{P}|JSON_UNQUOTE({J})|DATE_FORMAT({D}, '%Y/%m%d é %H:%i:%s')|IF({B}, {S}, {Q})|IFNULL({S}, {S})"
            + "|NULLIF({S}, {Q})|CASE {S} WHEN {Q} THEN {S} ELSE {Q} END");
    define(
        'D',
        "d|d|dt|dt|ts|ts|vd|DATE '2024-02-29'|TIMESTAMP '2024-03-31 02:30:00'",
        "DATE({D})|CAST({D} AS DATE)|DATE_ADD({D}, INTERVAL {K} {U})|DATE_SUB({D}, INTERVAL {K} {U})|{D} + INTERVAL {K} {U}"
            + "|{D} - INTERVAL {K} {U}|IFNULL({D}, {D})|IF({B}, {D}, {D})");
    define('J', "j|j->{P}|j->{P}", "JSON_EXTRACT({J}, {P})");
    define('A', "{N}|{S}|{D}|{J}|t|y|flag|bits|NULL", "");
    define(
        'B',
        "n {O} {K}|m {O} {K}|s {O} {Q}|flag|vb|i IS NULL|NULL",
        "{B} AND {B}|{B} OR {B}|{B} XOR {B}|{B} && {B} ¦¦ {B}|NOT {B}|NOT ({B})|({B})|({B}) IS TRUE|({B}) IS NOT FALSE|({B}) IS UNKNOWN|{N} IS FALSE|NOT {N}"
            + "|{A} IS NULL|{A} IS NOT NULL|{A} {O} {A}|{A} {O} {A}|{A} IN ({A}, {A})|{A} BETWEEN {A} AND {A}|{I} {O} {I}|{N} {O} {N}|{N} {O} {N}|{N} {O} '12'|m {O} '0.10'"
            + "|{N} IN ({N}, {K}, {N})|{I} NOT IN ({K}, '1', NULL)|{N} BETWEEN {N} AND {N}|{I} NOT BETWEEN {I} AND {I}"
            + "|{S} {O} {Q}|{Q} {O} {S}|{S} {O} {S}|{S} IN ({Q}, {Q}, {S})|{S} NOT IN ({Q}, NULL)|{S} BETWEEN {Q} AND {Q}|{S} LIKE {L}|{S} NOT LIKE {L}|{S} LIKE {S}"
            + "|{D} {O} {M}|{M} {O} {D}|{D} {O} {D}|{D} IN ({M}, {M}, {D})|{D} BETWEEN {M} AND {M}|{T} {O} {T}|t IN ({T}, {T})|t BETWEEN {T} AND {T}"
            + "|y {O} 2024|y {O} {I}|y IN (1999, 0)|y BETWEEN 1999 AND 2024|flag {O} {I}|bits {O} {I}|bits IN ({I}, {K})"
            + "|{J} {O} {K}|{J} {O} 1.5|1e0 {O} {J}|{J} {O} {Q}|{J} {O} TRUE|{J} = FALSE|JSON_CONTAINS({J}, '\"a\"')|JSON_CONTAINS(j, '1', {P})"
            + "|JSON_CONTAINS(j, '2')|JSON_CONTAINS(j, 'true')|JSON_CONTAINS_PATH(j, 'one', {P}, {P})|JSON_CONTAINS_PATH({J}, 'all', {P}, {P})");
  }

  private final Random random;

  RandomSql(long seed) {
    random = new Random(seed);
  }

  static String columns() {
    return "id INT PRIMARY KEY, %s, %s"
        .formatted(
            COLUMNS.stream().map(column -> column.get(0)).collect(Collectors.joining(", ")),
            VIRTUAL);
  }

  /** The assignments of an INSERT ... SET. */
  String row(int id) {
    StringBuilder row = new StringBuilder("id = " + id);
    for (List<String> column : COLUMNS) {
      boolean isNull = random.nextInt(8) == 0 && !column.get(0).contains("NOT NULL");
      row.append(
          ", %s = %s"
              .formatted(
                  column.get(0).split(" ", 2)[0], isNull ? "NULL" : pick(choices(column.get(1)))));
    }
    return row.toString();
  }

  /** Most are conditions. The others show a wrong value that a comparison could hide. */
  String expression() {
    return expand("BBBBBBINSD".charAt(random.nextInt(10)), 1 + random.nextInt(3), true);
  }

  private String expand(char symbol, int depth, boolean top) {
    List<String> forms = FORMS.get(symbol);
    boolean leaf = forms.isEmpty() || depth <= 0 || (!top && random.nextInt(3) == 0);
    return SYMBOL
        .matcher(pick(leaf ? LEAVES.get(symbol) : forms))
        .replaceAll(
            inner ->
                Matcher.quoteReplacement(
                    expand(inner.group(1).charAt(0), leaf ? depth : depth - 1, false)));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static void define(char symbol, String leaves, String forms) {
    LEAVES.put(symbol, choices(leaves));
    FORMS.put(symbol, forms.isEmpty() ? List.of() : choices(forms));
  }

  /** A bar parts the choices, so a broken bar stands for SQL's own. */
  private static List<String> choices(String text) {
    return Stream.of(text.split("\\|", -1)).map(choice -> choice.replace('¦', '|')).toList();
  }
}
