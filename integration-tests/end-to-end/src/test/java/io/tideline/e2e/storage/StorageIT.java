package io.tideline.e2e.storage;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Feed;
import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.harness.storage.FileFormat;
import io.tideline.harness.storage.FilesTarget;
import io.tideline.harness.storage.FilesUnderTest;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Verdict;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.types.Columns;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the contract test leaves out: odd names, a leftover job, and the lines themselves. */
class StorageIT extends SimulatedFeedTest {
  @TempDir Path dir;

  @Test
  void aRestoreBesideTheOlderJobRepeatsNothing() throws Exception {
    List<Table> tables = createTables(2);
    tables.forEach(table -> insert(table, 0, 50).commit());
    try (FilesTarget target = new FilesUnderTest(dir).open(feed.id, FileFormat.CANAL_JSON, "", "");
        Feed newer = new Feed(stack, cluster.pdAddresses(), stack.kafka, feed.id)) {
      feed.sinkUri(target.sinkUri())
          .config(target.config())
          .flink("restart-strategy.fixed-delay.attempts", "0");
      startWithRowsOf(tables, 2);
      awaitAnnounced(feed, target);
      String savepoint = stack.rest.savepoint(feed.job(), dir.resolve("savepoints"));
      insert(tables.get(0), 50, 60).commit();
      tables.get(1).addColumn(bigint("more"));
      insert(tables.get(0), 60, 70).commit();
      awaitAnnounced(feed, target);

      newer
          .sinkUri(target.sinkUri())
          .config(target.config())
          .from(feed.startTs())
          .restore(savepoint, 3);
      insert(tables.get(0), 70, 80).commit();
      assertThat(feed.awaitFailure()).contains("newer");
      insert(tables.get(0), 80, 90).commit();
      long end = awaitAnnounced(newer, target);

      Verdict verdict =
          target.judge(
              cluster.ledger(),
              new Scope(feed.owedAfter(), end, (database, table) -> true),
              List.of());
      assertThat(verdict.problems()).as(verdict.summary()).isEmpty();
      assertThat(verdict.delivered()).isEqualTo(140);
    }
  }

  @Test
  void oddNamesStayInsideThePrefixAndAreOneFieldEach() throws Exception {
    Table table =
        cluster.createTable(
            "..",
            "../a,\"订\"",
            bigint("id").primaryKey(),
            varchar("x,\n\"y", 20),
            Columns.float64("=1+1"),
            Columns.varbinary("b", 4),
            Columns.enumOf("e", "p,q"));
    cluster
        .begin()
        .insert(table, 1, "\\N", 1e6, new byte[] {-1}, "p,q")
        .insert(table, 2, Columns.NULL, -0.00001234, Columns.NULL, Columns.NULL)
        .commit();
    Path prefix = dir.resolve("outer/prefix");
    feed.sinkUri("file://" + prefix + "?protocol=csv")
        .config("sink.date-separator = 'none'\nsink.csv.output-field-header = true\n");
    feed.from(cluster.now()).flags("--startup=snapshot").start(1);
    stack.rest.awaitState(feed.job(), "FINISHED");

    // Built from bytes, as this JVM's locale may have no such characters.
    Path data =
        Path.of(
            URI.create(
                prefix.toUri()
                    + "%252E%252E/%252E.%252Fa,%22%E8%AE%A2%22/"
                    + (feed.startTs() - 1)
                    + "/CDC00000000000000000001.csv"));
    assertThat(Files.readString(data))
        .isEqualTo(
            """
        ticdc-meta$operation,ticdc-meta$table,ticdc-meta$schema,id,"x,\n""y","=1+1",b,e\r
        "I","../a,""订""\","..",1,"\\N",1e+06,"/w==","p,q"\r
        "I","../a,""订""\","..",2,\\N,-1.234e-05,\\N,\\N\r
        """);
    assertThat(data.resolveSibling("meta/CDC.index")).hasContent("CDC00000000000000000001.csv\n");
    assertThat(prefix.resolve("metadata")).hasContent("{\"checkpoint-ts\":" + feed.startTs() + "}");
    assertThat(dir.resolve("outer").toFile().list()).containsExactly("prefix");
  }

  private long awaitAnnounced(Feed running, FilesTarget target) {
    long now = cluster.now();
    running.await("metadata to pass " + now, () -> target.announced().orElse(0) >= now);
    return now;
  }
}
