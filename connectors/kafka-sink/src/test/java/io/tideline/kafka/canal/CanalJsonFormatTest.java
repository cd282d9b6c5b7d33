package io.tideline.kafka.canal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.Decoding;
import io.tideline.core.destination.SinkConfig;
import io.tideline.formats.canal.CanalJson;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.format.KafkaMessage;
import io.tideline.kafka.format.MessageFormat;
import io.tideline.kafka.format.Topic;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanalJsonFormatTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long TS = (1_700_000_000_000L << 18) + 5;
  private static final byte[] KEY = hex("74 8000000000000064 5f72 800000000000002a");

  @Test
  void writesRowsFieldForFieldAsTicdcDoes() {
    TableInfo table = table("orders", 3, 32, 0, "binary");
    String head =
        """
        {"id":0,"database":"shop","table":"orders","pkNames":["id"],"isDdl":false,"type":"%s",\
        "es":1700000000000,"ts":0,"sql":"","sqlType":{"id":-5,"v":%d},\
        "mysqlType":{"id":"bigint","v":"int unsigned"},\
        """;
    byte[] small = row(hex("07"));
    byte[] large = row(hex("ffffffff"));
    assertThat(text(encode(format(""), "shop", table, null, hex("00"))))
        .isEqualTo(
            head.formatted("INSERT", 4) + "\"old\":null,\"data\":[{\"id\":\"42\",\"v\":null}]}");
    assertThat(text(encode(format(""), "shop", table, small, null)))
        .isEqualTo(
            head.formatted("DELETE", 4) + "\"old\":null,\"data\":[{\"id\":\"42\",\"v\":\"7\"}]}");
    assertThat(text(encode(format("enable-tidb-extension=true"), "shop", table, small, large)))
        .isEqualTo(
            head.formatted("UPDATE", -5)
                + """
                "old":[{"id":"42","v":"7"}],"data":[{"id":"42","v":"4294967295"}],\
                "_tidb":{"commitTs":445644800000000005}}\
                """);
  }

  @Test
  void writesDdlAndWatermarks() throws Exception {
    MessageFormat format = format("enable-tidb-extension=true&ddl-topic=ddl");
    List<KafkaMessage> out = new ArrayList<>();
    format.ddl(TS, new Ddl(5, "shop", "t", "ALTER TABLE t\nADD \"a\" INT"), out::add);
    format("send-ddl=false").ddl(TS, new Ddl(5, "shop", "t", ""), out::add);
    assertThat(out).singleElement().matches(m -> m.topic().equals("ddl") && m.partition() == 0);
    assertThat(text(out.get(0)))
        .isEqualTo(
            """
            {"id":0,"database":"shop","table":"t","pkNames":null,"isDdl":true,"type":"ALTER",\
            "es":1700000000000,"ts":0,"sql":"ALTER TABLE t\\nADD \\"a\\" INT","sqlType":null,\
            "mysqlType":null,"data":null,"old":null,"_tidb":{"commitTs":445644800000000005}}\
            """);
    assertThat(
            text(
                new KafkaMessage(
                    "t",
                    0,
                    null,
                    new CanalJson(settings("enable-tidb-extension=true").format())
                        .watermark(TS)
                        .value())))
        .isEqualTo(
            """
            {"id":0,"database":"","table":"","pkNames":null,"isDdl":false,\
            "type":"TIDB_WATERMARK","es":1700000000000,"ts":0,"sql":"","sqlType":null,\
            "mysqlType":null,"data":null,"old":null,"_tidb":{"watermarkTs":445644800000000005}}\
            """);
  }

  @ParameterizedTest
  @CsvSource({"3, CREATE", "4, ERASE", "11, TRUNCATE", "32, CINDEX", "8, DINDEX", "65, QUERY"})
  void namesTheKindOfDdl(int action, String type) throws IOException {
    List<KafkaMessage> out = new ArrayList<>();
    format("").ddl(TS, new Ddl(action, "shop", "t", "sql"), out::add);
    assertThat(parse(out.get(0)).get("type").asText()).isEqualTo(type);
    assertThat(out.get(0).topic()).isEqualTo("rows");
  }

  @ParameterizedTest
  @CsvSource({"test, t1, 15", "shop, orders, 0"})
  void routesByTable(String database, String name, int partition) {
    assertThat(encode(format(""), database, table(name, 3, 0, 0, "binary"), null, hex("00")))
        .matches(message -> message.topic().equals("rows") && message.partition() == partition);
  }

  /** In the expected text, {@code 0{3}} stands for three zeros. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1   | 0  | 0  | binary  | 80 | tinyint | -6 | -128
          1   | 32 | 0  | binary  | 7f | tinyint unsigned | -6 | 127
          1   | 96 | 0  | binary  | ff | tinyint unsigned zerofill | 5 | 255
          2   | 0  | 0  | binary  | 0080 | smallint | 5 | -32768
          2   | 32 | 0  | binary  | ffff | smallint unsigned | 4 | 65535
          9   | 0  | 0  | binary  | 000080ff | mediumint | 4 | -8388608
          9   | 32 | 0  | binary  | ffffff00 | mediumint unsigned | 4 | 16777215
          3   | 0  | 0  | binary  | 00000080 | int | 4 | -2147483648
          8   | 0  | 0  | binary  | 0000000000000080 | bigint | -5 | -9223372036854775808
          8   | 32 | 0  | binary  | ffffffffffffff7f | bigint unsigned | -5 | 9223372036854775807
          8   | 32 | 0  | binary  | ffffffffffffffff | bigint unsigned | 3 | 18446744073709551615
          4   | 0  | -1 | binary  | c7efffffe0000000 | float | 7 | 340282350{31}
          4   | 0  | -1 | binary  | b6a0000000000000 | float | 7 | 0.0{44}1
          5   | 0  | -1 | binary  | 0010000000000000 | double | 8 | -179769313486231570{292}
          5   | 0  | -1 | binary  | 8000000000000001 | double | 8 | 0.0{323}5
          5   | 0  | -1 | binary  | c4c52d02c7e14af6 | double | 8 | 20{23}
          5   | 32 | -1 | binary  | c059000000000000 | double unsigned | 8 | 100
          246 | 0  | 0  | binary  | 4100 e3 (3b9ac9ff){7} | decimal | 3 | 9{65}
          246 | 0  | 30 | binary  | 411e 7a0a1f00 (c4653600){6} fc18 | decimal | 3 | -9{35}.9{30}
          246 | 0  | 30 | binary  | 1e1e 80 (00){12} 01 | decimal | 3 | 0.0{29}1
          10  | 0  | 0  | binary  | 00 | date | 91 | 0000-00-00
          12  | 0  | 6  | binary  | 3f420ffb7efff37e | datetime | 93 | 9999-12-31 23:59:59.999999
          7   | 0  | 3  | binary  | 78e001000042b219 | timestamp | 93 | 2024-01-01 00:00:00.123
          7   | 0  | 0  | binary  | 00 | timestamp | 93 | 0000-00-00 00:00:00
          11  | 0  | 6  | binary  | 006a868ef644f5ff | time | 92 | -838:59:59.000000
          13  | 96 | 0  | binary  | 6b08 | year | 12 | 2155
          13  | 96 | 0  | binary  | 00 | year | 12 | 0
          16  | 32 | 0  | binary  | ffffffffffffffff | bit | -7 | 18446744073709551615
          247 | 0  | 0  | utf8mb4 | 02 | enum | 4 | 2
          248 | 0  | 0  | utf8mb4 | 0100000000000080 | set | -7 | 9223372036854775809
          254 | 0  | 0  | utf8mb4 | f09f9880 | char | 1 | 😀
          15  | 128 | 0 | utf8mb4 | c3a9 | varchar | 12 | é
          249 | 0  | 0  | gbk     | e4b8ad | tinytext | 2005 | 中
          250 | 0  | 0  | latin1  | 61e962 | mediumtext | 2005 | a\\ufffdb
          251 | 0  | 0  | utf8mb4 | 3c3e26 225c 0a0d09 1f e280a9 | longtext | 2005 | \\u003c\\u003e\\u0026\\"\\\\\\n\\r\\t\\u001f\\u2029
          252 | 0  | 0  | utf8mb4 | '' | text | 2005 | ''
          254 | 128 | 0 | binary  | ff00 | binary | 2004 | ÿ\\u0000
          15  | 128 | 0 | binary  | c3a9 | varbinary | 2004 | Ã©
          249 | 128 | 0 | binary  | 22 | tinyblob | 2004 | \\"
          251 | 128 | 0 | binary  | 61 | longblob | 2004 | a
          245 | 128 | 0 | binary  | 0c 02 3c22 | json | 12 | \\"\\u003c\\\\\\"\\"
          225 | 128 | 0 | binary  | 02000000 0000803f ffff7fff | vector | 12 | [1,-340282350{31}]
          """)
  void writesEachTypeAtItsExtremes(
      int type,
      int flags,
      int scale,
      String charset,
      String data,
      String name,
      int jdbc,
      String v) {
    TableInfo table = table("t", type, flags, scale, charset);
    assertThat(text(encode(format(""), "d", table, null, row(hex(expand(data))))))
        .endsWith(
            "\"v\":"
                + jdbc
                + "},\"mysqlType\":{\"id\":\"bigint\",\"v\":\""
                + name
                + "\"},\"old\":null,\"data\":[{\"id\":\"42\",\"v\":\""
                + expand(v)
                + "\"}]}");
  }

  @Test
  void ignoresTheZoneAndLocale() {
    TimeZone zone = TimeZone.getDefault();
    Locale locale = Locale.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Chatham"));
    Locale.setDefault(Locale.forLanguageTag("tr-TR-u-nu-arab"));
    try {
      TableInfo table = table("t", 7, 0, 3, "binary");
      assertThat(text(encode(format(""), "d", table, null, row(hex("78e001000042b219")))))
          .contains("\"v\":\"timestamp\"", "\"2024-01-01 00:00:00.123\"");
    } finally {
      TimeZone.setDefault(zone);
      Locale.setDefault(locale);
    }
  }

  @Test
  void writesValidJsonWhateverTheBytesAndNames() throws IOException {
    Random random = new Random(7);
    MessageFormat format = format("");
    String name = "a\"\\\0\n<😀";
    TableInfo text = table(name, 15, 0, 0, "utf8mb4");
    TableInfo binary = table(name, 15, 128, 0, "binary");
    byte[] edges = hex("00 22 5c 7f 80 8f 90 9f a0 a8 bf c0 c2 df e0 e2 ed ef f0 f4 f5");
    for (int round = 0; round < 5000; round++) {
      byte[] bytes = new byte[random.nextInt(12)];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = edges[random.nextInt(edges.length)];
      }
      JsonNode asText = parse(encode(format, name, text, null, row(bytes)));
      JsonNode asBinary = parse(encode(format, name, binary, null, row(bytes)));
      assertThat(asText.get("database").asText()).isEqualTo(name);
      assertThat(asText.get("table").asText()).isEqualTo(name);
      // Go replaces each bad byte, and Java each bad sequence.
      assertThat(asText.at("/data/0/v").asText().replaceAll("\\x{fffd}+", "?"))
          .isEqualTo(new String(bytes, UTF_8).replaceAll("\\x{fffd}+", "?"));
      assertThat(asBinary.at("/data/0/v").asText().getBytes(ISO_8859_1)).isEqualTo(bytes);
    }
  }

  private static MessageFormat format(String parameters) {
    return new MessageFormat(
        settings(parameters),
        new Decoding(UTC, true, null),
        route -> new Topic(route.name(), 16, 1 << 20),
        (route, ts) -> {});
  }

  private static SinkSettings settings(String parameters) {
    return SinkSettings.parse(
        "kafka://127.0.0.1:9092/rows?protocol=canal-json&" + parameters, SinkConfig.EMPTY);
  }

  private static TableInfo table(String name, int type, int flags, int scale, String charset) {
    String json =
        """
        {"name": %s, "pk_is_handle": true, "cols": [
          {"id": 1, "name": "id", "offset": 0, "state": 5, "type": {"Tp": 8, "Flag": 3}},
          {"id": 2, "name": "v", "offset": 1, "state": 5, "type":
            {"Tp": %s, "Flag": %s, "Decimal": %s, "Charset": "%s", "Elems": ["a", "b"]}}]}
        """
            .formatted(JSON.valueToTree(name), type, flags, scale, charset);
    return TableInfo.parse(json.getBytes(UTF_8));
  }

  private static byte[] row(byte[] data) {
    return ByteBuffer.allocate(9 + data.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(hex("80 00 0100 0000 02"))
        .putShort((short) data.length)
        .put(data)
        .array();
  }

  private static KafkaMessage encode(
      MessageFormat format, String database, TableInfo table, byte[] before, byte[] after) {
    RowDecoder decoder = new RowDecoder(table);
    List<KafkaMessage> out = new ArrayList<>();
    format
        .forTable(database, table, false)
        .row(
            TS,
            before == null ? null : decoder.decode(KEY, before),
            after == null ? null : decoder.decode(KEY, after),
            out::add);
    assertThat(out).hasSize(1);
    return out.get(0);
  }

  /** The message with its wall-clock time zeroed. */
  private static String text(KafkaMessage message) {
    return new String(message.value(), UTF_8).replaceFirst("\"ts\":\\d{13},", "\"ts\":0,");
  }

  private static JsonNode parse(KafkaMessage message) throws IOException {
    return JSON.readTree(UTF_8.newDecoder().decode(ByteBuffer.wrap(message.value())).toString());
  }

  private static String expand(String text) {
    return Pattern.compile("(?:\\((\\w+)\\)|(\\d))\\{(\\d+)}")
        .matcher(text)
        .replaceAll(m -> m.group(m.group(1) == null ? 2 : 1).repeat(Integer.parseInt(m.group(3))));
  }

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }
}
