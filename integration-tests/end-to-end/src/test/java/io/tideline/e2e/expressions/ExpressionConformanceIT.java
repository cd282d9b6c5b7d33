package io.tideline.e2e.expressions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.tideline.core.expression.Expression;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Compares value expressions with SELECT on a real TiDB, 8.5 or later, over the bytes that it has
 * stored. {@code -Dtideline.it.answers=FILE} writes the sample of {@link RecordedAnswersIT}.
 */
@EnabledIfSystemProperty(named = "tideline.it.copy", matches = ".+")
class ExpressionConformanceIT {
  private static final JsonMapper JSON = new JsonMapper();
  private static final String ZONE = "Europe/Berlin";
  private static final int SAMPLE_ROWS = 16;
  private static final int SAMPLE_EXPRESSIONS = 600;

  private final String database = "expressions_" + UUID.randomUUID().toString().substring(0, 8);
  private final List<String> differences = new ArrayList<>();
  private Connection tidb;

  @BeforeEach
  void connect() throws SQLException {
    tidb = DriverManager.getConnection(System.getProperty("tideline.it.copy"));
    run("SET NAMES utf8mb4 COLLATE utf8mb4_bin");
    run("SET time_zone = '" + ZONE + "'");
    run("CREATE DATABASE " + database);
    run("USE " + database);
  }

  @AfterEach
  void disconnect() throws SQLException {
    run("DROP DATABASE " + database);
    tidb.close();
  }

  @Test
  void randomExpressionsGiveWhatSelectGives() throws Exception {
    RandomSql random = new RandomSql(Long.getLong("tideline.it.seed", 1));
    Answers answers =
        table(RandomSql.columns(), IntStream.range(0, 40).mapToObj(random::row).toList());
    int refused = 0;
    while (answers.answers().size() < Integer.getInteger("tideline.it.expressions", 3000)) {
      String expression = random.expression();
      try {
        Expression.compile(expression, answers.definition());
      } catch (IllegalArgumentException e) {
        refused++;
        continue;
      }
      // TiDB has two evaluators, and TiCDC uses the one for single rows.
      if (answers.answers().size() % 50 == 0) {
        run("SET tidb_enable_vectorized_expression = " + answers.answers().size() / 50 % 2);
      }
      ask(answers, expression);
    }

    Answers.Comparison comparison = answers.compare();
    long failed =
        answers.answers().values().stream()
            .flatMap(List::stream)
            .filter(Answers.FAILED::equals)
            .count();
    System.out.printf(
        "%d expressions, %d more refused; %d values equal, %d errors in TiDB; stops: %s%n",
        answers.answers().size(), refused, comparison.equal(), failed, comparison.stops());
    differences.addAll(comparison.differences());
    differences.forEach(difference -> System.out.println("Differs: " + difference));
    assertThat(differences.size()).as("differences, which are printed above").isZero();
    assertThat(comparison.equal())
        .isGreaterThan(answers.answers().size() * answers.rows().size() * 9 / 10);
    if (System.getProperty("tideline.it.answers") != null) {
      record(answers, Path.of(System.getProperty("tideline.it.answers")));
    }
  }

  /** Each character equals the one that TiDB gives as its weight, and sorts as that does. */
  @Test
  void generalCiWeighsEveryCharacterAsTidbDoes() throws Exception {
    int[] all =
        IntStream.range('!', 0xFFFD).filter(c -> !Character.isSurrogate((char) c)).toArray();
    List<String> rows = new ArrayList<>();
    for (int from = 0; from < all.length; from += 4000) {
      String part = new String(all, from, Math.min(4000, all.length - from));
      rows.add(
          "id = %d, s = x'%s'"
              .formatted(rows.size(), HexFormat.of().formatHex(part.getBytes(UTF_8))));
    }
    Answers answers = table("id INT PRIMARY KEY, s TEXT COLLATE utf8mb4_general_ci", rows);
    ask(answers, "UPPER(s)");
    ask(answers, "LOWER(s)");
    assertThat(answers.compare().differences()).isEmpty();

    // The weight of a character is private to the product, and no SQL that it takes shows it.
    Class<?> collation = Class.forName("io.tideline.core.expression.Collation");
    Method weight = collation.getDeclaredMethod("weight", int.class);
    weight.setAccessible(true);
    Object general =
        Stream.of(collation.getEnumConstants())
            .filter(one -> one.toString().equals("GENERAL"))
            .findFirst()
            .orElseThrow();
    String weights = String.join("", select("HEX(WEIGHT_STRING(s))", "TRUE"));
    for (int i = 0; i < all.length; i++) {
      assertThat(weight.invoke(general, all[i]))
          .as("U+%04X", all[i])
          .isEqualTo(Integer.parseInt(weights, 4 * i, 4 * i + 4, 16));
    }
  }

  private Answers table(String columns, List<String> rows) throws Exception {
    run("CREATE TABLE t (" + columns + ")");
    run("SET sql_mode = 'STRICT_ALL_TABLES'");
    for (String row : rows) {
      run("INSERT INTO t SET " + row);
    }
    run("SET sql_mode = DEFAULT");
    List<byte[][]> stored = new ArrayList<>();
    for (String versions :
        select(
            "TIDB_MVCC_INFO(TIDB_ENCODE_RECORD_KEY('%s', 't', id))".formatted(database), "TRUE")) {
      JsonNode row = JSON.readTree(versions).get(0);
      stored.add(
          new byte[][] {
            HexFormat.of().parseHex(row.get("key").asText()),
            row.at("/mvcc/info/values/0/value").binaryValue()
          });
    }
    try (Statement statement = tidb.createStatement();
        ResultSet job =
            statement.executeQuery(
                "SELECT job_meta FROM mysql.tidb_ddl_history WHERE db_name = '%s' AND table_name = 't'"
                    .formatted(database))) {
      assertThat(job.next()).isTrue();
      return new Answers(
          ZONE,
          JSON.readTree(job.getBytes(1)).at("/binlog/TableInfo"),
          stored,
          new LinkedHashMap<>());
    }
  }

  /** One row's error fails a whole query, so the rows are then asked for in four parts. */
  private void ask(Answers answers, String expression) throws SQLException {
    List<String> values = new ArrayList<>();
    try {
      values.addAll(select(expression, "TRUE"));
    } catch (SQLException e) {
      if (!e.getMessage().matches("(?is).*(out of range|overflows).*")) {
        differences.add(expression + " is an error in TiDB: " + e.getMessage());
      }
      int quarter = answers.rows().size() / 4;
      for (int from = 0; from < answers.rows().size(); from += quarter) {
        try {
          values.addAll(
              select(expression, "id BETWEEN %d AND %d".formatted(from, from + quarter - 1)));
        } catch (SQLException again) {
          values.addAll(Collections.nCopies(quarter, Answers.FAILED));
        }
      }
    }
    answers.answers().put(expression, values);
  }

  private List<String> select(String expression, String condition) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = tidb.createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet rows =
          statement.executeQuery(
              "SELECT %s FROM t WHERE %s ORDER BY id".formatted(expression, condition))) {
        // The server shows a FLOAT with too few digits to tell it from its neighbours.
        if (rows.getMetaData().getColumnType(1) == java.sql.Types.REAL) {
          return select("(" + expression + ") + 0e0", condition);
        }
        if (rows.getMetaData().getColumnTypeName(1).equals("BIT")) {
          return select("(" + expression + ") + 0", condition);
        }
        while (rows.next()) {
          byte[] value = rows.getBytes(1);
          values.add(value == null ? null : new String(value, StandardCharsets.ISO_8859_1));
        }
      }
    }
    return values;
  }

  /** Keeps the first rows, and the first expressions whose values differ between those. */
  private static void record(Answers all, Path file) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Map.Entry<String, List<String>> entry : all.answers().entrySet()) {
      List<String> values = entry.getValue().subList(0, SAMPLE_ROWS);
      if (lines.size() < SAMPLE_EXPRESSIONS
          && values.stream().filter(Objects::nonNull).distinct().count() > 1) {
        lines.add(JSON.writeValueAsString(entry.getKey()) + ":" + JSON.writeValueAsString(values));
      }
    }
    Files.writeString(
        file,
        "{\"zone\":\"%s\",\n\"table\":%s,\n\"rows\":%s,\n\"answers\":{\n%s\n}}\n"
            .formatted(
                ZONE,
                all.table(),
                JSON.writeValueAsString(all.rows().subList(0, SAMPLE_ROWS)),
                String.join(",\n", lines)));
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = tidb.createStatement()) {
      statement.execute(sql);
    }
  }
}
