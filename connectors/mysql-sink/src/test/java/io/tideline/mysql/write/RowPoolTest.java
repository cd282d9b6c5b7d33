package io.tideline.mysql.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.core.destination.Feed;
import io.tideline.core.destination.SinkConfig;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.progress.Claim;
import io.tideline.mysql.progress.Slot;
import io.tideline.mysql.rows.TableWriter;
import io.tideline.state.RawRow;
import java.time.Duration;
import java.util.List;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

class RowPoolTest {
  /** A checkpoint waits for an idle pool, and then lists only the backlogs of empty tables. */
  @Test
  void anIdlePoolHasNoTableWithRowsInFlight() {
    MysqlSettings settings = MysqlSettings.parse("mysql://root@127.0.0.1:1/", SinkConfig.EMPTY);
    RowTransactions writesNothing =
        new RowTransactions("f", settings, new UnregisteredMetricsGroup()) {
          @Override
          void change(Slot slot, TableWriter writer, List<RowPool.Entry> rows) {}
        };
    Claim claim = new Claim(new Feed("f", 1, null, null, null), settings);
    RowPool.Entry row = new RowPool.Entry(0, RawRow.of(2, 1, new byte[1], new byte[1], null));
    try (Workers workers = new Workers("test", 1, claim, settings.access(), Duration.ZERO)) {
      RowPool pool = new RowPool(writesNothing, settings, workers);
      RowPool.Table table = new RowPool.Table();
      for (int round = 0; round < 3000; round++) {
        pool.add(table, null, List.of(row), 0);
        while (!pool.isIdle()) {
          workers.check();
        }
        assertThat(pool.isEmpty(table)).isTrue();
      }
    }
  }
}
