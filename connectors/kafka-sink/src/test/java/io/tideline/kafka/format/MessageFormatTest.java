package io.tideline.kafka.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.filter.ColumnFilter;
import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.format.RefusedRowException;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowChecksums;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.Decoding;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.Dispatcher;
import io.tideline.core.rules.EventFilter;
import io.tideline.core.rules.TableRules;
import io.tideline.core.rules.TableView;
import io.tideline.core.settings.RawSetting;
import io.tideline.formats.Protocols;
import io.tideline.formats.avro.Avro;
import io.tideline.formats.avro.SchemaRegistry;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.simple.Simple;
import io.tideline.kafka.config.Parameter;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.route.TopicRoute;
import io.tideline.kafka.route.TopicRules;
import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageFormatTest {
  private static final long TS = (1_700_000_000_000L << 18) + 5;
  private static final byte[] KEY = hex("74 8000000000000064 5f72 800000000000002a");
  private static final String TOTAL =
      "\"type\": {\"Tp\": 246, \"Flen\": 10, \"Decimal\": 2, \"Charset\": \"binary\"}";
  private static final byte[] OLD = row("0a02 80000009 32");
  private static final byte[] NEW = row("0a02 8000000c 00");

  private final Map<String, RawSetting> file = new HashMap<>();
  private final List<String> newcomers = new ArrayList<>();
  private TableRules rules = TableRules.NONE;
  private String definition = definition("orders", "id", "total", TOTAL);

  @Test
  void theSamplesOfTheFormatsPageAreRealMessages() throws IOException {
    List<String> samples = new ArrayList<>();
    for (String protocol :
        List.of("canal-json", "debezium&debezium-disable-schema=true", "open-protocol")) {
      String parameters = protocol + "&enable-tidb-extension=true";
      List<KafkaMessage> messages = new ArrayList<>(List.of(encode(parameters, OLD, NEW)));
      Ddl ddl =
          new Ddl(
              5,
              "shop",
              "orders",
              "ALTER TABLE orders ADD total DECIMAL(10,2)",
              List.of(new Ddl.Subject("shop", "orders", "shop", definition)));
      format(parameters).ddl(TS, ddl, messages::add);
      messages.forEach(
          message -> samples.addAll(List.of(text(message.key()), text(message.value()))));
      Payload watermark =
          Protocols.of(settings(parameters).format(), UTC, Duration.ZERO).watermark(TS);
      samples.addAll(List.of(text(watermark.key()), text(watermark.value())));
    }
    samples.add(text(encode("debezium", OLD, NEW).key()));
    Payload avro = avro("&enable-tidb-extension=true", samples, NEW);
    samples.addAll(
        List.of(HexFormat.of().formatHex(avro.key()), HexFormat.of().formatHex(avro.value())));

    String page = Files.readString(Path.of("../../docs/formats.md")).replaceAll("\\s", "");
    assertThat(
            samples.stream()
                .distinct()
                .filter(sample -> !page.contains(sample.replaceAll("\\s", ""))))
        .isEmpty();
  }

  @Test
  void theSimpleSamplesOfTheFormatsPageAreRealMessages() throws IOException {
    definition =
        definition
            .replaceFirst("\\{", "{\"id\": 100, \"update_timestamp\": 445644700000000001, ")
            .replace("\"Charset\": \"binary\"", "\"Charset\": \"binary\", \"Collate\": \"binary\"")
            .replace("\"Flen\": 20", "\"Flen\": 20, \"Decimal\": 0");
    Simple simple = new Simple(settings("simple").format(), UTC);
    List<byte[]> messages =
        List.of(
            encode("simple", OLD, NEW).value(),
            simple
                .bootstrap(new TableDefinition("shop", definition.getBytes(UTF_8), List.of()))
                .value(),
            simple.ddl(TS, new Ddl(1, "shop", "", "CREATE DATABASE shop")).value(),
            simple.watermark(TS).value());
    String page = Files.readString(Path.of("../../docs/formats.md")).replaceAll("\\s", "");
    assertThat(
            messages.stream()
                .map(MessageFormatTest::text)
                .filter(sample -> !page.contains(sample.replaceAll("\\s", ""))))
        .isEmpty();
  }

  @Test
  void simpleDescribesColumnsAsTicdcDoes() {
    Map.of(
            "\"type\": {\"Tp\": 251, \"Flen\": 4294967295, \"Decimal\": 0, \"Charset\": \"binary\"}",
            "\"longblob\",\"charset\":\"binary\",\"collate\":\"\",\"length\":4294967295},\"nullable\":true,\"default\":null",
            "\"default\": \"?\", \"default_bit\": \"Af8=\", \"type\": {\"Tp\": 16, \"Flag\": 33, \"Flen\": 9, \"Decimal\": 0}",
            "\"length\":9,\"unsigned\":true},\"nullable\":false,\"default\":511",
            "\"default\": \"a\", \"type\": {\"Tp\": 247, \"Flen\": 1, \"Decimal\": 0, \"Elems\": [\"a\"]}",
            "\"length\":1,\"elements\":[\"a\"]},\"nullable\":true,\"default\":\"a\"",
            "\"type\": {\"Tp\": 5, \"Flag\": 96, \"Flen\": 22, \"Decimal\": -1}",
            "\"length\":22,\"unsigned\":true,\"zerofill\":true}")
        .forEach(
            (column, described) -> {
              TableDefinition table =
                  new TableDefinition(
                      "shop", definition("t", "id", "v", column).getBytes(UTF_8), List.of());
              assertThat(
                      text(new Simple(settings("simple").format(), UTC).bootstrap(table).value()))
                  .contains(described);
            });
  }

  @Test
  void simpleCanKeepBootstrapsToTheFirstPartition() {
    set(Parameter.BOOTSTRAP_AT_START, "true");
    set(Parameter.BOOTSTRAP_ALL_PARTITIONS, "false");
    TableDefinition table = new TableDefinition("shop", definition.getBytes(UTF_8), List.of());
    ChangeBatch first =
        new ChangeBatch(
            "t",
            Position.NONE,
            null,
            RowBlock.EMPTY,
            false,
            new SchemaChange("t", TS, table, null),
            TS);
    List<KafkaMessage> out = new ArrayList<>();
    format("simple", 3).encode(first, out::add);
    assertThat(out).map(KafkaMessage::partition).containsExactly(0);

    assertThatThrownBy(() -> format("simple&max-message-bytes=100").encode(first, out::add))
        .hasStackTraceContaining("The schema of `shop`.`orders` makes a message of");
    set(Parameter.BOOTSTRAP_ROWS, "often");
    assertThatThrownBy(() -> settings("simple")).hasMessageContaining("must be a whole number");
  }

  @Test
  void simpleStoresALargeRowAndSendsItsKey(@TempDir Path folder) throws IOException {
    definition = definition("t", "id", "v", "\"type\": {\"Tp\": 15}");
    set(Parameter.LARGE_OPTION, "claim-check");
    set(Parameter.CLAIM_CHECK_URI, folder.toString());
    set(Parameter.CLAIM_CHECK_RAW, "true");
    String sent = text(encode("simple&max-message-bytes=500", row("61".repeat(500)), null).value());

    assertThat(sent).endsWith(".json\",\"handleKeyOnly\":true,\"old\":{\"id\":\"42\"}}");
    assertThat(
            Files.readString(
                Path.of(sent.replaceAll(".*\"claimCheckLocation\":\"([^\"]*).*", "$1"))))
        .endsWith("\"old\":{\"id\":\"42\",\"v\":\"" + "a".repeat(500) + "\"}}");
  }

  @Test
  void simpleGivesTheChecksumsOfBothRowsAndMarksADamagedOne() {
    definition = definition("t", "id", "v", "\"type\": {\"Tp\": 3}");
    byte[] unsigned = hex("80 02 0100 0000 02 0100 07 02");
    byte[] row = signed(unsigned, crc(unsigned, Arrays.copyOfRange(KEY, 11, 19)));
    byte[] damaged = row.clone();
    damaged[9]++;
    long seven = crc(hex("2a00000000000000 0700000000000000"));
    long eight = crc(hex("2a00000000000000 0800000000000000"));
    String field = "\"checksum\":{\"version\":2,\"corrupted\":%s,\"current\":%d,\"previous\":%d}";
    assertThat(text(encode("simple", null, row).value())).doesNotContain("checksum");

    set(Parameter.INTEGRITY_CHECK, "correctness");
    assertThat(text(encode("simple", null, row("07")).value())).doesNotContain("checksum");
    assertThat(text(encode("simple", row, null).value()))
        .contains(field.formatted(false, 0, seven));
    assertThat(text(encode("simple", row, damaged).value()))
        .contains(field.formatted(true, eight, seven));
    rules =
        new TableRules(
            List.of(),
            List.of(
                new TableRules.Selector(
                    TableFilter.parse(List.of("*.*"), false), new ColumnFilter(List.of("id")))),
            List.of());
    assertThat(text(encode("simple", damaged, row).value())).contains(field.formatted(true, 0, 0));
    set(Parameter.CORRUPTION_HANDLING, "error");
    assertThatThrownBy(() -> encode("simple", null, damaged))
        .hasMessageContaining("does not match its checksum");
  }

  /** The first two are the vectors of TiCDC's own tests. */
  @ParameterizedTest
  @CsvSource({
    "test, t1, a, 0b, INDEX_VALUE, 16, 2",
    "test, t2, a, 0b, COLUMNS, 16, 5",
    "shop, orders, id, 2a, INDEX_VALUE, 2147483647, 1934159167",
    "shop, orders, id, 2a, TABLE, 2147483647, 671173409"
  })
  void hashesAsTicdcDoes(
      String database,
      String name,
      String key,
      String handle,
      Dispatcher.By by,
      int partitions,
      int expected) {
    rules =
        new TableRules(
            List.of(
                new Dispatcher(
                    TableFilter.parse(List.of("*.*"), false), null, by, null, List.of("B", key))),
            List.of(),
            List.of());
    TableInfo table =
        TableInfo.parse(definition(name, key, "b", "\"type\": {\"Tp\": 3}").getBytes(UTF_8));
    List<KafkaMessage> out = new ArrayList<>();

    format("canal-json", partitions)
        .forTable(database, table, false)
        .row(
            TS,
            null,
            new RowDecoder(table)
                .decode(hex("74 8000000000000064 5f72 80000000000000" + handle), row("16")),
            out::add);

    assertThat(out).map(KafkaMessage::partition).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "a-{schema}_{table}.b, Sh op, 😀$1, a-Sh_op___1.b",
    "{table}, d, .., __",
    "{schema}, ., t, _"
  })
  void namesTopicsAsTicdcDoes(String pattern, String database, String table, String topic) {
    rules = routedTo(pattern);

    assertThat(routeOf(database, table).name()).isEqualTo(topic);
    assertThat(routeOf("x".repeat(300), "x".repeat(300)).name()).hasSize(249);
    assertThat(routeOf(database, "").name()).isEqualTo("main");
  }

  @Test
  void aSpareTopicIsNamedAfterWhatThePatternUses() {
    rules = routedTo("cdc.{schema}.{table}");
    assertThat(routeOf("Shop", "客户").spare()).isEqualTo("cdc.Shop.__-3aa5bdfa");
    assertThat(routeOf("x".repeat(300), "t").spare()).hasSize(249);

    // Tables that the pattern means to merge are no rivals.
    Map.of("{schema}_{table}", true, "{table}", false, "all", false)
        .forEach(
            (pattern, rivals) -> {
              rules = routedTo(pattern);
              assertThat(routeOf("甲", "t").isRivalOf(routeOf("乙", "t"))).isEqualTo(rivals);
            });
    rules = routedTo("{schema}_{table}");
    assertThat(routeOf("a_b", "c").isRivalOf(routeOf("a", "b_c"))).isTrue();
  }

  private TopicRoute routeOf(String database, String table) {
    return new TopicRules(rules, "main").routeOf(new TableName(database, table));
  }

  @Test
  void newNamesAreAdmittedEvenIfTheirDdlIsNotSent() {
    rules = routedTo("{schema}_{table}");
    List<Ddl.Subject> swap =
        List.of(
            new Ddl.Subject("d", "next", "d", definition("live", "id", "total", TOTAL)),
            new Ddl.Subject("d", "live", "d", definition("old", "id", "total", TOTAL)));

    format("canal-json&send-ddl=false").ddl(TS, new Ddl(47, "d", "live", "", swap), sent -> {});

    assertThat(newcomers).containsExactly("`d`.`live`", "`d`.`old`");
  }

  /** The columns are MySQL's type, flags, length and scale; the stored bytes; both values. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      8   | 32  | 20 | 0 | ffffffffffffffff | 18446744073709551615 | -1
      246 | 0   | 20 | 2 | 1402 875bcd15 075bcd15 0a | 123456789123456789.10 | 123456789123456780
      3   | 0   | 11 | 0 |                  | null | 7
      10  | 1   | 10 | 0 | 00               | null | 0
      10  | 0   | 10 | 0 | 000000000042a300 | -701206 | 29279
      12  | 0   | 19 | 0 | 00               | null | null
      12  | 0   | 23 | 3 | 78e001000042b219 | 1704067200123 | 1704067200123
      7   | 0   | 19 | 0 | 00               | null | "1970-01-01T00:00:00Z"
      15  | 128 | 9  | 0 | c3a9             | "é" | "w6k="
      16  | 32  | 1  | 0 | 01               | true | true
      """)
  void debeziumIsRightUnlessAskedForTicdcsValues(
      int type, int flags, int length, int scale, String stored, String right, String ticdcs) {
    definition =
        definition(
            "t",
            "id",
            "v",
            "%s\"type\": {\"Tp\": %d, \"Flag\": %d, \"Flen\": %d, \"Decimal\": %d, \"Charset\": \"utf8mb4\"}"
                .formatted(type == 3 ? "\"default\": \"7\", " : "", type, flags, length, scale));
    byte[] row = stored == null ? hex("80 00 0000 0100 02") : row(stored);

    assertThat(text(encode("debezium", null, row).value()))
        .contains("\"after\":{\"id\":42,\"v\":" + right + "}");
    set(Parameter.TICDC_COMPATIBLE, "true");
    assertThat(text(encode("debezium", null, row).value()))
        .contains("\"after\":{\"id\":42,\"v\":" + ticdcs + "}")
        .doesNotContain("connect.data.Decimal");
  }

  @Test
  void ticdcsOtherHabitsComeWithItsValues() {
    List<KafkaMessage> right = new ArrayList<>();
    List<KafkaMessage> ticdcs = new ArrayList<>();
    Ddl check = new Ddl(43, "shop", "orders", "ALTER TABLE orders ADD CHECK (id > 0)");
    format("canal-json").ddl(TS, check, right::add);
    assertThat(encode("canal-json", null, NEW).key()).isNull();

    set(Parameter.TICDC_COMPATIBLE, "true");
    format("canal-json").ddl(TS, check, ticdcs::add);

    assertThat(right).hasSize(1);
    assertThat(ticdcs).isEmpty();
    assertThat(encode("canal-json", null, NEW).key()).isEmpty();
    definition = definition("t", "id", "v", "\"type\": {\"Tp\": 8, \"Flag\": 33}");
    assertThat(avro("", new ArrayList<>(), row("ffffffffffffffff")).value()).endsWith(hex("54 01"));
  }

  @Test
  void switchesTrimAndExtendRows() {
    assertThat(
            text(
                encode(
                        "canal-json&content-compatible=true&enable-tidb-extension=true&output-row-key=true",
                        OLD,
                        NEW)
                    .value()))
        .contains(
            "\"mysqlType\":{\"id\":\"bigint(20)\",\"total\":\"decimal(10,2)\"},\"old\":[{\"total\":\"9.50\"}],\"data\":[{\"id\":\"42\",\"total\":\"12.00\"}]")
        .endsWith(",\"rowkey\":\"dIAAAAAAAABkX3KAAAAAAAAAKg==\"}}");
    assertThat(text(encode("open-protocol&only-output-updated-columns=true", OLD, NEW).value()))
        .contains("\"p\":{\"total\":");

    set(Parameter.DELETE_ONLY_KEY, "true");
    set(Parameter.OPEN_OLD_VALUE, "false");
    set(Parameter.DEBEZIUM_OLD_VALUE, "false");
    for (String protocol : List.of("canal-json", "open-protocol")) {
      assertThat(text(encode(protocol, OLD, null).value())).contains("42").doesNotContain("total");
    }
    for (String protocol : List.of("debezium", "open-protocol")) {
      assertThat(text(encode(protocol, OLD, NEW).value())).contains("12.00").doesNotContain("9.50");
    }
    assertThat(text(encode("canal-json", OLD, NEW).value())).contains("9.50");
    assertThat(text(encode("debezium", OLD, null).value())).contains("9.50");
  }

  @Test
  void withoutAKeyTheDeleteOfASplitUpdateIsAWholeRowAndNeverATombstone() {
    definition =
        definition
            .replace("\"pk_is_handle\": true", "\"x\": 0")
            .replace("\"Flag\": 3", "\"Flag\": 0");
    EventFilter noDeletes =
        new EventFilter(TableFilter.parse(List.of("*.*"), false), List.of("delete"), List.of());
    rules = new TableRules(List.of(), List.of(), List.of(noDeletes));
    set(Parameter.DELETE_ONLY_KEY, "true");

    for (String protocol : List.of("canal-json", "open-protocol")) {
      List<KafkaMessage> out = new ArrayList<>();
      format(protocol)
          .forTable("shop", table(), false)
          .halfOfUpdate(TS, decode(OLD), null, out::add);

      assertThat(out)
          .map(message -> text(message.value()))
          .singleElement()
          .asString()
          .contains("9.50");
    }

    SinkSettings avro = settings("avro&schema-registry=http://127.0.0.1:1");
    TableSender sender =
        new TableSender(
            avro,
            TablePlan.of(avro, "shop", table()),
            new Topic("rows", 1, 1 << 20),
            (ts, before, after) -> new Payload(KEY, after == null ? null : NEW),
            new Buffers(),
            false);
    List<KafkaMessage> out = new ArrayList<>();
    sender.halfOfUpdate(TS, decode(OLD), null, out::add);
    sender.halfOfUpdate(TS, null, decode(NEW), out::add);
    assertThat(out).map(KafkaMessage::value).containsExactly(NEW);
  }

  @Test
  void aMessageOfExactlyTheLimitIsSentWhole() {
    definition = definition("t", "id", "v", "\"type\": {\"Tp\": 15}");
    byte[] row = row("61".repeat(500));
    String parameters = "canal-json&enable-tidb-extension=true&max-message-bytes=";
    int size = encode(parameters + 9999, null, row).value().length + 36;

    assertThat(text(encode(parameters + size, null, row).value())).contains("aaa");
    assertThatThrownBy(() -> encode(parameters + (size - 1), null, row))
        .isInstanceOf(RefusedRowException.class)
        .hasMessageContaining(size + " bytes");
    set(Parameter.LARGE_OPTION, "handle-key-only");
    assertThat(text(encode(parameters + (size - 1), null, row).value()))
        .endsWith(
            "\"data\":[{\"id\":\"42\"}],\"_tidb\":{\"commitTs\":"
                + TS
                + ",\"onlyHandleKey\":true}}");
    assertThatThrownBy(() -> encode(parameters + 100, null, row))
        .isInstanceOf(RefusedRowException.class);
    assertThatThrownBy(() -> settings("debezium")).hasMessageContaining("works only with");

    // A row without a key would vanish into an empty message.
    definition =
        definition
            .replace("\"pk_is_handle\": true", "\"x\": 0")
            .replace("\"Flag\": 3", "\"Flag\": 0");
    assertThatThrownBy(() -> encode(parameters + 600, null, row))
        .isInstanceOf(RefusedRowException.class);
    set(Parameter.DELETE_ONLY_KEY, "true");
    assertThatThrownBy(() -> encode("canal-json", null, row))
        .hasStackTraceContaining("a delete is only a key");
  }

  @Test
  void aRowThatFailsItsChecksumIsMarkedOrRefused() {
    definition = definition("t", "id", "v", "\"type\": {\"Tp\": 3}");
    long ofColumns = crc(hex("2a00000000000000 0700000000000000"));
    byte[] version2 = hex("80 02 0100 0000 02 0100 07 02");
    byte[] version1 = hex("80 02 0100 0000 02 0100 07 01");
    List<byte[]> rows =
        List.of(
            signed(version2, crc(version2, Arrays.copyOfRange(KEY, 11, 19))),
            signed(version1, crc(version1, KEY)),
            signed(hex("80 02 0100 0000 02 0100 07 00"), ofColumns));
    set(Parameter.INTEGRITY_CHECK, "correctness");

    for (byte[] row : rows) {
      byte[] damaged = row.clone();
      damaged[9]++;
      set(Parameter.CORRUPTION_HANDLING, "warn");
      assertThat(text(encode("canal-json", null, damaged).value())).contains("\"v\":\"8\"");
      assertThat(
              new String(
                  avro("&enable-tidb-extension=true", new ArrayList<>(), row).value(), ISO_8859_1))
          .contains(ofColumns + "\0");
      assertThat(avro("&enable-tidb-extension=true", new ArrayList<>(), damaged).value())
          .endsWith((byte) 1, (byte) (2 * RowChecksums.version(decode(row))));
      set(Parameter.CORRUPTION_HANDLING, "error");
      assertThat(text(encode("canal-json", row, row).value())).contains("\"v\":\"7\"");
      assertThatThrownBy(() -> encode("canal-json", damaged, row))
          .hasMessageContaining("does not match its checksum");
      assertThatThrownBy(() -> encode("canal-json", null, damaged))
          .hasMessageContaining("does not match its checksum");
    }

    // The oldest kind says nothing of a row whose column has since been dropped and added anew.
    definition = definition.replace("\"id\": 2", "\"id\": 3");
    assertThat(text(encode("canal-json", null, rows.get(2)).value())).contains("\"v\":null");
  }

  private static TableRules routedTo(String pattern) {
    return new TableRules(
        List.of(
            new Dispatcher(
                TableFilter.parse(List.of("*.*"), false),
                new RawSetting(pattern, "topic"),
                Dispatcher.By.TABLE,
                null,
                List.of())),
        List.of(),
        List.of());
  }

  private void set(Parameter parameter, String value) {
    file.put(parameter.key(), new RawSetting(value, parameter.key()));
  }

  private SinkSettings settings(String parameters) {
    return SinkSettings.parse(
        "kafka://127.0.0.1:1/rows?protocol=" + parameters, new SinkConfig(file, rules));
  }

  private MessageFormat format(String parameters) {
    return format(parameters, 1);
  }

  private MessageFormat format(String parameters, int partitions) {
    return new MessageFormat(
        settings(parameters),
        new Decoding(UTC, true, null),
        route -> new Topic(route.name(), partitions, 1 << 20),
        (route, ts) -> newcomers.add(route.owner()));
  }

  private TableInfo table() {
    return TableInfo.parse(definition.getBytes(UTF_8));
  }

  private Row decode(byte[] value) {
    return value == null ? null : new RowDecoder(table()).decode(KEY, value);
  }

  private KafkaMessage encode(String parameters, byte[] before, byte[] after) {
    List<KafkaMessage> out = new ArrayList<>();
    format(parameters)
        .forTable("shop", table(), false)
        .row(TS, decode(before), decode(after), out::add);
    assertThat(out).hasSize(1);
    return out.get(0);
  }

  /** Adds the schemas that it registers, under the ids 1 and 2, to a list. */
  private Payload avro(String parameters, List<String> schemas, byte[] row) {
    int known = schemas.size();
    return new Avro(
            settings("avro&schema-registry=http://127.0.0.1:1" + parameters).format(),
            UTC,
            new SchemaRegistry() {
              @Override
              public int register(String subject, String schema) {
                schemas.add(schema);
                return schemas.size() - known;
              }

              @Override
              public boolean has(String subject) {
                return false;
              }
            })
        .forTable(TableView.of("shop", table(), null), "rows")
        .encode(TS, decode(row), decode(row));
  }

  private static String definition(String table, String key, String column, String rest) {
    return """
        {"name": "%s", "charset": "utf8mb4", "pk_is_handle": true, "cols": [
          {"id": 1, "name": "%s", "offset": 0, "state": 5, "type": {"Tp": 8, "Flag": 3, "Flen": 20, "Charset": "binary"}},
          {"id": 2, "name": "%s", "offset": 1, "state": 5, %s}]}
        """
        .formatted(table, key, column, rest);
  }

  private static byte[] row(String data) {
    byte[] bytes = hex(data);
    return ByteBuffer.allocate(9 + bytes.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(hex("80 00 0100 0000 02"))
        .putShort((short) bytes.length)
        .put(bytes)
        .array();
  }

  private static byte[] signed(byte[] row, long checksum) {
    return ByteBuffer.allocate(row.length + 4)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(row)
        .putInt((int) checksum)
        .array();
  }

  private static long crc(byte[]... parts) {
    CRC32 crc = new CRC32();
    Arrays.stream(parts).forEach(crc::update);
    return crc.getValue();
  }

  /** Without the open protocol's framing, and with a fixed wall-clock time. */
  private static String text(byte[] bytes) {
    if (bytes == null) {
      return "";
    }
    int start = bytes[0] != 0 ? 0 : bytes.length >= 16 && bytes[8] == 0 ? 16 : 8;
    return new String(bytes, start, bytes.length - start, UTF_8)
        .replaceAll("(\"ts\":|\"buildTs\":|},\"ts_ms\":)\\d{13}\\b", "$11700000000412");
  }

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }
}
