package io.tideline.harness.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedDdl;
import io.tideline.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Files written by hand: a sound feed passes, and each planted fault is named. */
class FilesTargetTest {
  private static final String COLUMN =
      """
              {
                  "ColumnName": "%s",
                  "ColumnType": "%s"
              }\
      """;
  private static final String COLUMNS =
      "    \"TableColumns\": [\n%s,\n%s\n    ],\n    \"TableColumnsTotal\": 2\n}"
          .formatted(COLUMN.formatted("id", "INT"), COLUMN.formatted("note", "VARCHAR"));
  private static final String TRUNCATE = "TRUNCATE TABLE `d`.`t`";
  private static final String EXISTING = "\"I\",\"t\",\"d\",10,false,1,\"a,\"\"b\r\n\"\r\n";
  private static final String UPDATE =
      "\"D\",\"t\",\"d\",20,true,1,\"a,\"\"b\r\n\"\r\n\"I\",\"t\",\"d\",20,true,1,\\N\r\n";
  private static final String INSERT = "\"I\",\"t\",\"d\",40,false,2,\"\\N\"\r\n";

  private final Ledger ledger = new Ledger();
  private FilesTarget target;

  @BeforeEach
  void commit(@TempDir Path dir) throws IOException {
    target = new FilesUnderTest(dir).open("feed", FileFormat.CSV, "", "");
    ledger.addExisting("d", "t", 10, List.of(row(1, "a,\"b\r\n")));
    ledger.add(new CommittedChange("d", "t", 19, 20, row(1, "a,\"b\r\n"), row(1, null)));
    ledger.add(new CommittedDdl("d", "t", 30, TRUNCATE));
    ledger.add(new CommittedChange("d", "t", 39, 40, null, row(2, "\\N")));
    schema(10, "");
  }

  @AfterEach
  void close() throws IOException {
    target.close();
  }

  @Test
  void aSoundFeedPasses() throws IOException {
    data(10, 1, EXISTING);
    metadata(15);
    data(10, 2, UPDATE);
    finish();

    assertThat(verdict().problems()).isEmpty();
    assertThat(verdict().summary()).startsWith("committed=3 delivered=3 ");
    assertThat(target.announced()).hasValue(50);
  }

  @Test
  void aLostRow() throws IOException {
    data(10, 1, EXISTING);
    finish();
    assertOnly("missing: UPDATE of d.t at ts 20");
  }

  @Test
  void aRowInTwoFiles() throws IOException {
    data(10, 1, EXISTING + UPDATE);
    data(10, 2, UPDATE);
    finish();
    assertOnly("duplicated: UPDATE");
  }

  @Test
  void aCopyThatNoIndexNames() throws IOException {
    data(10, 1, EXISTING + UPDATE);
    publish(dataPath(10, 2), UPDATE);
    finish();
    assertOnly("no index names it");
  }

  @Test
  void aChangeAheadOfTheExistingRows() throws IOException {
    data(10, 1, UPDATE);
    data(10, 2, EXISTING);
    finish();
    assertOnly("out of order: INSERT of d.t at ts 10");
  }

  @Test
  void metadataAheadOfItsRows() throws IOException {
    data(10, 1, EXISTING);
    metadata(20);
    data(10, 2, UPDATE);
    finish();
    assertOnly("came after the checkpoint 20");
  }

  @Test
  void aSchemaFileAheadOfEarlierRows() throws IOException {
    schema(30, TRUNCATE);
    data(10, 1, EXISTING + UPDATE);
    data(30, 1, INSERT);
    assertOnly("came after the schema file of version 30");
  }

  @Test
  void aLostDdl() throws IOException {
    data(10, 1, EXISTING + UPDATE + INSERT);
    assertOnly("missing: DDL of d.t at ts 30");
  }

  @Test
  void aRowUnderTheVersionBeforeItsOwn() throws IOException {
    data(10, 1, EXISTING + UPDATE + INSERT);
    schema(30, TRUNCATE);
    assertThat(verdict().problems())
        .anyMatch(problem -> problem.contains("a row of another version"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileThatIsWrittenUnderItsFinalName() throws IOException {
    data(10, 1, EXISTING);
    verdict();
    Files.writeString(target.directory().resolve(dataPath(10, 2)), UPDATE);
    index(10, 2);
    finish();
    assertOnly("was written while it was visible");
  }

  @Test
  void aFileThatIsReplacedAfterItWasLoaded() throws IOException {
    data(10, 1, EXISTING + UPDATE);
    publish(dataPath(10, 1), EXISTING);
    finish();
    assertOnly("has changed or gone");
  }

  @Test
  void halfALineAStrayFileAndAWrongChecksum() throws IOException {
    data(10, 1, EXISTING + UPDATE.substring(0, 20));
    publish("d/t/10/part.tmp", "");
    publish("d/t/meta/schema_30_0000000001.json", schemaText(30, TRUNCATE));

    assertThat(String.join("\n", verdict().problems()))
        .contains(
            "does not end with a whole line", "no part of the layout", "should have the checksum");
  }

  private void assertOnly(String problem) throws IOException {
    assertThat(verdict().problems()).singleElement().asString().contains(problem);
  }

  private Verdict verdict() throws IOException {
    return target.judge(ledger, new Scope(9, 50, (database, table) -> true), List.of());
  }

  private void finish() throws IOException {
    schema(30, TRUNCATE);
    data(30, 1, INSERT);
    metadata(50);
  }

  private void metadata(long ts) throws IOException {
    publish("metadata", "{\"checkpoint-ts\":" + ts + "}");
  }

  private void schema(long version, String query) throws IOException {
    CRC32 crc = new CRC32();
    crc.update(
        ("{\n    \"Table\": \"t\",\n    \"Schema\": \"d\",\n    \"Version\": 0,\n" + COLUMNS)
            .getBytes(UTF_8));
    publish(
        "d/t/meta/schema_%d_%010d.json".formatted(version, crc.getValue()),
        schemaText(version, query));
  }

  private static String schemaText(long version, String query) {
    return "{\"Table\":\"t\",\"Schema\":\"d\",\"Version\":1,\"TableVersion\":%d,\"Query\":\"%s\",\"Type\":0,%s"
        .formatted(version, query, COLUMNS);
  }

  private void data(long version, int number, String text) throws IOException {
    publish(dataPath(version, number), text);
    index(version, number);
  }

  private void index(long version, int number) throws IOException {
    publish("d/t/" + version + "/meta/CDC.index", "CDC%020d.csv\n".formatted(number));
  }

  private static String dataPath(long version, int number) {
    return "d/t/%d/CDC%020d.csv".formatted(version, number);
  }

  private void publish(String path, String text) throws IOException {
    Path file = target.directory().resolve(path);
    Files.createDirectories(file.getParent());
    Files.move(
        Files.writeString(target.directory().resolve(".next"), text),
        file,
        StandardCopyOption.ATOMIC_MOVE);
    target.load();
  }

  private static Map<String, String> row(int id, String note) {
    Map<String, String> row = new LinkedHashMap<>();
    row.put("id", Integer.toString(id));
    row.put("note", note);
    return row;
  }
}
