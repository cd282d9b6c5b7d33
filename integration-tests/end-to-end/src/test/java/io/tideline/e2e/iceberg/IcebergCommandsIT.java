package io.tideline.e2e.iceberg;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Streams;
import io.tideline.e2e.CommandRun;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.workload.ShopWorkload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class IcebergCommandsIT extends LakeFeedTest {
  @Test
  void verifyRaisesNoFalseAlarmUnderLoadAndNamesWhatIsPlanted() throws Exception {
    ShopWorkload shop = new ShopWorkload(cluster, 1);
    shop.steps(20);
    Table notes = createTable("notes");
    insert(notes, 0, 20).commit();
    try (HadoopCatalog catalog = new HadoopCatalog(new Configuration(), warehouse())) {
      startLoading("catalog-type=hadoop&warehouse=" + warehouse(), "");
      ExecutorService thread = Executors.newSingleThreadExecutor();
      try {
        for (int run = 0; run < Integer.getInteger("tideline.seeds", 1); run++) {
          Future<CommandRun> running = thread.submit(() -> verify());
          feed.await(
              "verify to end",
              () -> {
                shop.steps(3);
                return running.isDone();
              });
          running.get().exits(0);
        }
      } finally {
        thread.shutdownNow();
      }

      plant(load(catalog, notes), List.of(3L, 7L, 8L), Map.of(3L, "changed", 99L, "extra"));

      assertThat(verify().exits(1))
          .contains(
              """
              `shop`.`notes`: different. TiDB has 20 rows, and the target 19.
                1 changed, with key (3)
                1 extra, with key (99)
                2 missing, with key from (7) to (8)
              """);

      long damaged = load(catalog, notes).currentSnapshot().sequenceNumber();
      assertThat(verify("--repair", "--no-confirm").exits(1))
          .contains("`shop`.`notes`: 3 range(s)");
      feed.await(
          "the repair",
          () ->
              Streams.stream(load(catalog, notes).snapshots())
                  .anyMatch(
                      one ->
                          one.sequenceNumber() > damaged
                              && one.operation().equals("overwrite")
                              && "3".equals(one.summary().get("added-records"))));
      verify().exits(0);
    }
  }

  /** The table is right at its snapshot's timestamp, so only the feed's checkpoint can tell. */
  @Test
  void verifyFindsAChangeThatIsLostAfterTheLastSnapshot() throws Exception {
    Table notes = createTable("notes");
    insert(notes, 0, 5).commit();
    try (HadoopCatalog catalog = new HadoopCatalog(new Configuration(), warehouse())) {
      startLoading("catalog-type=hadoop&upkeep=false&warehouse=" + warehouse(), "");
      long loaded = load(catalog, notes).currentSnapshot().snapshotId();
      insert(notes, 5, 6).commit();
      awaitPublished();

      load(catalog, notes).manageSnapshots().rollbackTo(loaded).commit();

      assertThat(verify().exits(1)).contains("1 missing, with key (5)");
    }
  }

  @Test
  void checkNamesEachObstacleAndCreateIsRefused() throws Exception {
    createTable("theirs");
    cluster.createTable("shop", "reserved", bigint("id").primaryKey(), integer("_file"));
    cluster.createTable(
        "shop", "derived", bigint("id").primaryKey(), integer("twice").virtual("id * 2"));
    String uri = "iceberg://?catalog-type=hadoop&warehouse=" + warehouse();
    Path config =
        Files.writeString(
            dir.resolve("check.toml"),
            "[[sink.iceberg-config.tables]]\nmatcher = ['shop.derived']\npartition = ['day(id)']\n");
    try (HadoopCatalog catalog = new HadoopCatalog(new Configuration(), warehouse())) {
      catalog
          .createTable(
              TableIdentifier.of("shop", "theirs"),
              new Schema(Types.NestedField.required(1, "id", Types.LongType.get())))
          .newAppend()
          .commit();

      CommandRun check =
          CommandRun.of(
              "check", "--pd=" + cluster.pdAddresses(), "--sink-uri=" + uri, "--config=" + config);

      assertThat(check.exit()).isNotZero();
      assertThat(check.output())
          .contains(
              "shop.theirs was not written by Tideline",
              "`_file` is reserved",
              "`shop`.`derived` cannot be partitioned by day(id)",
              "left out: `shop`.`derived`.`twice`");
      feed.sinkUri(uri).config("[filter]\nrules = ['shop.theirs']").from(cluster.now());
      assertThatThrownBy(() -> feed.start(1)).hasMessageContaining("was not written by Tideline");
      assertThat(catalog.listTables(Namespace.of("shop"))).hasSize(1);
    }
  }

  private String warehouse() {
    return "file:" + dir.resolve("lake");
  }

  private static void plant(
      org.apache.iceberg.Table table, List<Long> deleted, Map<Long, String> added)
      throws IOException {
    Schema key = table.schema().select("id");
    GenericFileWriterFactory writers =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {key.columns().get(0).fieldId()})
            .equalityDeleteRowSchema(key)
            .build();
    OutputFileFactory names = OutputFileFactory.builderFor(table, 0, 0).build();
    DataWriter<Record> rows = writers.newDataWriter(names.newOutputFile(), table.spec(), null);
    EqualityDeleteWriter<Record> deletes =
        writers.newEqualityDeleteWriter(names.newOutputFile(), table.spec(), null);
    try (rows;
        deletes) {
      added.forEach(
          (id, note) ->
              rows.write(GenericRecord.create(table.schema()).copy("id", id, "note", note)));
      deleted.forEach(id -> deletes.write(GenericRecord.create(key).copy("id", id)));
    }
    table.newRowDelta().addRows(rows.toDataFile()).addDeletes(deletes.toDeleteFile()).commit();
  }
}
