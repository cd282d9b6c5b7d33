package io.tideline.harness.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.TableContents;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedTable;
import io.tideline.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tables written with Iceberg's own API: a sound history passes, and each planted fault is named.
 * TiDB's table has the rows 1 and 2 from ts 5, and gets 3 and 4 in one transaction at ts 20.
 */
class IcebergTargetTest {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.IntegerType.get()));
  private static final TableIdentifier NAME = TableIdentifier.of("d", "t");

  private final Ledger ledger = new Ledger();
  private IcebergTarget target;
  private HadoopCatalog catalog;
  private Table table;
  private int files;

  @BeforeEach
  void commit(@TempDir Path dir) throws IOException {
    target = new IcebergUnderTest(dir).open("feed", "", "");
    catalog = target.catalog();
    ledger.add(
        new CommittedTable(
            "d", "t", 5, List.of(new CommittedTable.Field("id", "INT", 0, List.of())), rows(1, 2)));
    ledger.addExisting("d", "t", 10, rows(1, 2));
    rows(3, 4).forEach(row -> ledger.add(new CommittedChange("d", "t", 19, 20, null, row)));
  }

  @AfterEach
  void close() throws IOException {
    catalog.close();
    target.close();
  }

  @Test
  void aSoundHistoryPasses() throws IOException {
    load(10, 1, 2);
    tag(15);
    publish(table, 20, 1, 2, 3, 4);
    tag(25);

    Verdict verdict = verdict();

    assertThat(verdict.problems()).isEmpty();
    assertThat(verdict.summary()).startsWith("committed=4 delivered=4 ");
    assertThat(target.seen()).isEqualTo(Map.of("snapshots", 2L, "tags", 2L));
    assertThat(target.syncpoints())
        .extracting(tag -> tag.tables().get(0).rows().size())
        .containsExactly(2, 4);
  }

  @Test
  void halfATransactionInASnapshotThatHasExpired() throws IOException {
    load(10, 1, 2);
    publish(table, 20, 1, 2, 3);
    long faulty = table.currentSnapshot().snapshotId();
    publish(table, 20, 1, 2, 3, 4);
    target.history();
    table.expireSnapshots().expireSnapshotId(faulty).commit();

    assertOnly("missing: overwrite snapshot " + faulty + " of d.t at 20 has 1 too few of {id=4}");
    assertThat(verdict().delivered()).isEqualTo(3);
  }

  @Test
  void aRepeatedRowInATableThatWasDropped() throws IOException {
    load(10, 1, 2, 2);
    target.history();
    catalog.dropTable(NAME, true);
    load(20, 1, 2, 3, 4);
    assertOnly("at 10 has 1 too many of {id=2}");
  }

  @Test
  void aTimestampThatGoesBack() throws IOException {
    load(30, 1, 2, 3, 4);
    publish(table, 25, 1, 2, 3, 4);
    assertOnly("is at 25, after one at 30");
  }

  @Test
  void anEmptyTableBeforeItsLoad() throws IOException {
    publish(catalog.createTable(NAME, SCHEMA), 20, 1, 2, 3, 4);
    assertOnly("was visible without a snapshot");
  }

  @Test
  void aTagOnAnEarlierState() throws IOException {
    load(10, 1, 2);
    tag(20);
    publish(table, 20, 1, 2, 3, 4);
    assertThat(verdict().problems())
        .hasSize(2)
        .allMatch(problem -> problem.startsWith("missing: syncpoint-20"));
  }

  @Test
  void aTableThatStaysBehind() throws IOException {
    load(10, 1, 2);
    assertThat(verdict().problems())
        .hasSize(2)
        .allMatch(problem -> problem.startsWith("missing: at the end"));
  }

  @Test
  void aColumnAheadOfItsSnapshot() throws IOException {
    load(10, 1, 2);
    table.updateSchema().addColumn("early", Types.IntegerType.get()).commit();
    table.updateSchema().deleteColumn("early").commit();
    publish(table, 20, 1, 2, 3, 4);
    assertOnly("under another schema than its own");
  }

  @Test
  void aDeletedFileOfASnapshotThatIsKept() throws IOException {
    load(10, 1, 2);
    publish(table, 20, 1, 2, 3, 4);
    target.history();
    table.io().deleteFile(table.location() + "/data/1.parquet");
    assertOnly("is kept, but a reader fails on");
  }

  private void assertOnly(String problem) throws IOException {
    assertThat(verdict().problems()).singleElement().asString().contains(problem);
  }

  private Verdict verdict() throws IOException {
    return target.judge(
        ledger,
        new Scope(9, 50, (database, name) -> true),
        List.of(new TableContents("d", "t", List.of("id"), rows(1, 2, 3, 4))));
  }

  private void load(long ts, int... ids) throws IOException {
    org.apache.iceberg.Transaction creation = catalog.newCreateTableTransaction(NAME, SCHEMA);
    publish(creation.table(), ts, ids);
    creation.commitTransaction();
    table = catalog.loadTable(NAME);
  }

  /** Replaces all rows. */
  private void publish(Table into, long ts, int... ids) throws IOException {
    DataWriter<Record> writer =
        Parquet.writeData(
                into.io().newOutputFile(into.location() + "/data/" + ++files + ".parquet"))
            .schema(SCHEMA)
            .withSpec(PartitionSpec.unpartitioned())
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      IntStream.of(ids).forEach(id -> writer.write(GenericRecord.create(SCHEMA).copy("id", id)));
    }
    into.newOverwrite()
        .overwriteByRowFilter(Expressions.alwaysTrue())
        .addFile(writer.toDataFile())
        .set("tideline.tidb-ts", Long.toString(ts))
        .commit();
  }

  private void tag(long ts) {
    table
        .manageSnapshots()
        .createTag("syncpoint-" + ts, table.currentSnapshot().snapshotId())
        .commit();
  }

  private static List<Map<String, String>> rows(int... ids) {
    return IntStream.of(ids).mapToObj(id -> Map.of("id", Integer.toString(id))).toList();
  }
}
