package io.tideline.e2e.kafka;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.decimal;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.ofEveryType;
import static io.tideline.simulator.types.Columns.timestamp;
import static io.tideline.simulator.types.Columns.varchar;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.core.destination.Finding;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.types.Column;
import io.tideline.simulator.types.Columns;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Apache Avro's reader rebuilds tables with the registry's schemas. */
class AvroIT extends SinkTest {
  private static final String BY_TABLE =
      "sink.dispatchers = [{matcher = ['*.*'], topic = '$ID.{schema}.{table}', partition = 'index-value'}]\n";

  private static Registry registry;
  private final Map<Integer, Schema> schemas = new HashMap<>();

  @BeforeAll
  static void startRegistry(@TempDir Path home) throws Exception {
    registry = new Registry(home);
  }

  @AfterAll
  static void stopRegistry() throws Exception {
    registry.close();
  }

  @Test
  void everyTypeAndOldRowsUnderTheLatestSchema() throws Exception {
    Table table = everyType();
    Table growing =
        cluster.createTable(
            TableSpec.table(
                    "shop", "growing", bigint("id").notNull(), varchar("名前", 9), varchar("住所", 9))
                .uniqueIndex("u", "id"));
    cluster.begin().insert(growing, 1, "a", "b").commit();
    Random random = new Random(2);
    Map<String, Object> added = new HashMap<>();
    for (Column column : ofEveryType()) {
      // TiDB gives the other types no default.
      if (!column.name().matches(".*(text|blob|json|vector).*")) {
        Column withDefault =
            column.defaultValue(
                column.type().isBinaryString()
                    ? new byte[] {0, 34, 92, 127}
                    : column.notNull().randomValue(random));
        growing.addColumn(withDefault);
        added.put(column.name(), Columns.NULL);
      }
    }
    Map<String, String> oldRow = growing.rows().get(0);
    added.put("id", 2);
    cluster.begin().insert(growing, added).commit();

    sendAll(
        parameters() + "&enable-tidb-extension=true",
        BY_TABLE
            + "integrity.integrity-check-level = 'correctness'\nintegrity.corruption-handle-level = 'error'");

    List<Change> changes = new ArrayList<>();
    List<Change> upserts = new ArrayList<>();
    List<Object> checksums = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : read(id + ".shop.every_type")) {
      Map<String, Object> key = decode(record.key(), null);
      assertThat(key).containsOnlyKeys("id");
      if (record.value() == null) {
        changes.add(new Change(0, key, null));
        continue;
      }
      Map<String, Object> row = decode(record.value(), null);
      long commitTs = (Long) row.get("_tidb_commit_ts");
      assertThat(row)
          .containsEntry("id", key.get("id"))
          .containsEntry("_tidb_commit_physical_time", commitTs >> 18)
          .containsEntry("_tidb_corrupted", false);
      checksums.add(
          row.get("_tidb_checksum_version")
              + (row.get("_tidb_row_level_checksum").equals("") ? " none" : " given"));
      Map<String, Object> before = row.get("_tidb_op").equals("u") ? Map.of() : null;
      row.keySet().removeIf(name -> name.startsWith("_tidb_"));
      changes.add(new Change(commitTs, null, row));
      upserts.add(new Change(commitTs, before, row));
    }
    assertRebuilds(changes, table, AvroIT::avroValue);
    assertThat(upserts)
        .containsExactlyInAnyOrderElementsOf(
            expected(table, AvroIT::avroValue).stream()
                .filter(change -> change.after() != null)
                .map(
                    change ->
                        new Change(
                            change.commitTs(),
                            change.before() == null ? null : Map.of(),
                            change.after()))
                .toList());
    assertThat(checksums).containsOnly("0 none", "2 given");

    Schema latest = registry.schemaAt("/subjects/" + id + ".shop.growing-value/versions/latest");
    assertThat(latest.getFullName()).isEqualTo("default.shop.growing");
    Map<Object, Map<String, Object>> rows = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : read(id + ".shop.growing")) {
      rows.put(decode(record.key(), null).get("id"), decode(record.value(), latest));
    }
    Map<String, Object> defaults = converted(oldRow, growing, AvroIT::avroValue);
    defaults.keySet().removeIf(name -> !name.startsWith("c_"));
    assertThat(rows.get(1L))
        .containsAllEntriesOf(defaults)
        .containsEntry("__", "a")
        .containsEntry("___3", "b");
    defaults.keySet().forEach(name -> assertThat(rows.get(2L)).containsEntry(name, null));
  }

  /** After each change the registry takes the schema, and the first row reads as SELECT has it. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyCompatibleChangeOfAColumnIsFollowed(boolean compatible) throws Exception {
    Table table =
        cluster.createTable(
            "shop",
            "memo",
            bigint("id").primaryKey(),
            varchar("body", 10).defaultValue("null"),
            varchar("must", 10).notNull().defaultValue("null"),
            integer("small").notNull().defaultValue(1),
            integer("doomed").defaultValue(2));
    List<Alteration> changes =
        new ArrayList<>(
            List.of(
                Alteration.addColumn(decimal("amount", 8, 2).notNull().defaultValue("1.5")),
                Alteration.addColumnFirst(decimal("debt", 30, 4).notNull().defaultValue("-128.5")),
                Alteration.modifyInPlace("small", bigint("small").notNull().defaultValue(1)),
                Alteration.modifyInPlace("must", varchar("must", 99).defaultValue("null")),
                Alteration.setDefault("amount", "9"),
                Alteration.dropColumn("doomed")));
    for (Column column : ofEveryType()) {
      if (!column.name().contains("vector")) {
        changes.add(Alteration.addColumn(column.notNull()));
      }
    }
    cluster.begin().insert(table, Map.of("id", 0)).commit();
    for (int i = 0; i < changes.size(); i++) {
      table.ddl().alter(changes.get(i)).finish();
      Map<String, Object> row = table.randomRow(new Random(i));
      row.put("id", i + 1);
      cluster.begin().insert(table, row).commit();
    }

    sendAll(
        parameters() + "&partition-num=1&avro-bigint-unsigned-handling-mode=string",
        "time-zone = 'UTC'\nticdc-compatible = " + compatible);

    Schema latest = registry.schemaAt("/subjects/" + id + "-value/versions/latest");
    List<Map<String, Object>> rows = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : read(id)) {
      rows.add(decode(record.value(), latest));
    }
    assertThat(rows)
        .containsExactlyInAnyOrderElementsOf(
            table.rows().stream().map(row -> converted(row, table, AvroIT::avroValue)).toList());
    assertThat(latest.getField("body").defaultVal()).isEqualTo("null");
  }

  @Test
  void aTimestampsDefaultIsInTheFeedsZoneAndAColumnGivesWayToTheExtension() throws Exception {
    Table table = cluster.createTable("shop", "t", bigint("id").primaryKey(), integer("_tidb_op"));
    cluster.begin().insert(table, 1, 7).commit();
    table.addColumn(timestamp("seen", 0).notNull().defaultValue("2024-01-01 00:00:00"));
    cluster.begin().insert(table, Map.of("id", 2, "_tidb_op", 7)).commit();

    sendAll(parameters() + "&enable-tidb-extension=true", "time-zone = 'Asia/Shanghai'");

    Schema latest = registry.schemaAt("/subjects/" + id + "-value/versions/latest");
    assertThat(read(id))
        .hasSize(2)
        .allSatisfy(
            record ->
                assertThat(decode(record.value(), latest))
                    .containsEntry("seen", "2024-01-01 08:00:00")
                    .containsEntry("_tidb_op", "c")
                    .containsEntry("_tidb_op_2", 7L));
  }

  @Test
  void aSubjectKeepsItsTopicsDotsAndOneFromBeforeStaysCurrent() throws Exception {
    Table old = notes("shop", "old");
    cluster.begin().insert(old, 1, "a").commit();
    startTs = sendAll(parameters(), "time-zone = 'UTC'\nticdc-compatible = true\n" + BY_TABLE);
    assertThat(registry.has(id + ".shop.old-value")).isFalse();
    old.addColumn(integer("more"));
    cluster.begin().insert(old, 2, "b", 3).commit();
    cluster.begin().insert(notes("shop", "fresh"), 1, "a").commit();

    sendAll(parameters(), BY_TABLE);

    for (String subject : List.of("_shop_old-value", ".shop.old-value")) {
      assertThat(registry.schemaAt("/subjects/" + id + subject + "/versions/latest").getFields())
          .map(Schema.Field::name)
          .containsExactly("id", "note", "more");
    }
    assertThat(registry.has(id + ".shop.fresh-key")).isTrue();
    assertThat(registry.has(id + "_shop_fresh-value")).isFalse();
  }

  @Test
  void aSchemaThatTheRegistryRefusesEndsTheFeed() throws Exception {
    Table orders = notes("shop", "orders");
    cluster.begin().insert(orders, 1, "a").commit();
    orders.ddl().alter(Alteration.modifyInPlace("note", varchar("note", 16000).notNull())).finish();
    cluster.begin().insert(orders, 2, "b").commit();

    submit(uri(parameters()), "");

    assertThat(awaitFailureAtOnce())
        .contains("refuses a new schema for subject " + id + "-value")
        .doesNotContain(Registry.PASSWORD);
    assertThat(
            FeedOutput.of(uri(parameters()), FeedConfig.defaults())
                .destination()
                .check(List.of(), Duration.ofHours(24))
                .findings())
        .anyMatch(
            finding ->
                finding.subject().equals("Schema registry") && finding.level() == Finding.Level.OK);
  }

  private String parameters() throws IOException {
    return "protocol=avro&schema-registry="
        + registry.url(
            "${file:" + Files.writeString(dir.resolve("password"), Registry.PASSWORD) + "}");
  }

  private Map<String, Object> decode(byte[] bytes, Schema reader) throws IOException {
    assertThat(bytes[0]).isZero();
    Schema writer =
        schemas.computeIfAbsent(
            ByteBuffer.wrap(bytes).getInt(1),
            number -> registry.schemaAt("/schemas/ids/" + number));
    GenericData data = new GenericData();
    data.addLogicalTypeConversion(new Conversions.DecimalConversion());
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, 5, bytes.length - 5, null);
    GenericRecord record =
        new GenericDatumReader<GenericRecord>(writer, reader == null ? writer : reader, data)
            .read(null, in);
    assertThat(in.isEnd()).isTrue();
    Map<String, Object> values = new HashMap<>();
    for (Schema.Field field : record.getSchema().getFields()) {
      Object value = record.get(field.pos());
      values.put(
          field.name(),
          value instanceof CharSequence
              ? value.toString()
              : value instanceof Integer number ? (Object) number.longValue() : value);
    }
    return values;
  }

  private static Object avroValue(Column column, String text) {
    var type = column.type();
    return switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, YEAR -> Long.valueOf(text);
      case BIGINT -> type.unsigned() ? text : Long.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case BIT -> {
        int size = (int) (type.length() + 7) / 8;
        yield ByteBuffer.allocate(8).putLong(new BigInteger(text).longValue()).position(8 - size);
      }
      case ENUM, SET -> labels(column, text);
      default -> type.isBinaryString() ? ByteBuffer.wrap(text.getBytes(ISO_8859_1)) : text;
    };
  }
}
