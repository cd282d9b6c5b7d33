package io.tideline.source.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.RecordKeys;
import io.tideline.source.event.TableBatch;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.TableSplit;
import io.tideline.state.store.EventStore;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A backlog of many disk budgets, with transactions of more than one and partitions that come and
 * go, in any order of events.
 */
class WindowsTest {
  private static final long END = 400;
  private static final int PARTITIONS = 3;
  private static final int BUDGET = 60_000;

  @TempDir Path dir;
  private final List<CommittedWrite> history = new ArrayList<>();
  private final List<String> expected = new ArrayList<>();
  private final List<Stream> streams = new CopyOnWriteArrayList<>();
  private Random random;
  private boolean woken = true;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("tideline.seeds", 8));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void releasesEveryRowOnceAndInOrder(long seed) {
    random = new Random(seed);
    try (EventStore store = new EventStore(random.nextInt(BUDGET), 3 * BUDGET, dir)) {
      TableStream table =
          new TableStream(
              TableSplit.fresh("t"),
              Long.MAX_VALUE,
              new DdlBarriers(),
              this::pull,
              store.newLog(),
              unused -> woken = true);
      invent(table);

      List<String> released = new ArrayList<>();
      int pollOneIn = 1 + random.nextInt(200);
      while (table.position(END) < END) {
        assertThat(woken || !streams.isEmpty()).as("something is left to happen").isTrue();
        if (woken && (streams.isEmpty() || random.nextInt(pollOneIn) == 0)) {
          woken = false;
          note(table.poll(END), released);
          assertThat(released.size()).isGreaterThanOrEqualTo(owedUpTo(table.position(END)));
        } else {
          streams.get(random.nextInt(streams.size())).step();
        }
      }

      assertThat(released).isEqualTo(expected);
      assertThat(store.cuts()).isPositive();
    }
  }

  private void invent(TableStream table) {
    List<Long> ids = List.of();
    for (long ts = 0; ts <= END; ts++) {
      for (long id = 0; ts > 0 && id < PARTITIONS; id++) {
        for (int row = random.nextInt(50) == 0 ? 150 : random.nextInt(3); row > 0; row--) {
          byte[] prefix = RecordKeys.start(id);
          byte[] key =
              ByteBuffer.allocate(prefix.length + 8).put(prefix).putLong(history.size()).array();
          history.add(new CommittedWrite(ts - 1, ts, key, new byte[1000], null));
          if (ids.contains(id)) {
            expected.add(text(ts, key));
          }
        }
      }
      if (ts == 0 || random.nextInt(25) == 0) {
        ids = LongStream.range(0, PARTITIONS).filter(id -> random.nextInt(4) > 0).boxed().toList();
        TableDefinition definition =
            new TableDefinition("db", "{\"name\": \"t\"}".getBytes(UTF_8), ids);
        table.add(new ScheduledChange(new SchemaChange("t", ts, definition, null), List.of()));
        expected.add(ts + " change");
      }
    }
  }

  private int owedUpTo(long ts) {
    return (int)
        expected.stream().filter(one -> Long.parseLong(one, 0, one.indexOf(' '), 10) <= ts).count();
  }

  private static void note(TableBatch batch, List<String> released) {
    if (batch != null) {
      batch.rows().forEach(row -> released.add(text(row.position().commitTs(), row.key())));
      if (batch.change() != null) {
        released.add(batch.change().commitTs() + " change");
      }
    }
  }

  private static String text(long commitTs, byte[] key) {
    return commitTs + " row " + ByteBuffer.wrap(key).getLong(key.length - 8);
  }

  private Puller.Pull pull(long id, KeyRange keys, long startTs, FeedListener listener) {
    Stream stream = new Stream(id, startTs, listener);
    streams.add(stream);
    return new Puller.Pull(() -> stream.stepsLeft = Math.min(stream.stepsLeft, 5), () -> "");
  }

  /** Sends a stretch of history in no order, resolves it, and so on. A close takes effect late. */
  private final class Stream {
    final long id;
    final FeedListener listener;
    final List<CommittedWrite> unsent = new ArrayList<>();
    long upTo;
    long stepsLeft = Long.MAX_VALUE;

    Stream(long id, long startTs, FeedListener listener) {
      this.id = id;
      this.listener = listener;
      upTo = startTs;
      extend();
    }

    void step() {
      if (!unsent.isEmpty()) {
        int last = unsent.size() - 1;
        listener.onWrites(List.of(random.nextInt(10) == 0 ? unsent.get(0) : unsent.remove(last)));
      } else {
        listener.onResolved(upTo);
        stepsLeft = upTo == END ? 0 : stepsLeft;
        extend();
      }
      if (--stepsLeft <= 0) {
        streams.remove(this);
      }
    }

    private void extend() {
      long from = upTo;
      upTo = Math.min(END, from + 1 + random.nextInt(random.nextBoolean() ? 5 : 300));
      history.stream()
          .filter(write -> write.commitTs() > from && write.commitTs() <= upTo)
          .filter(write -> RecordKeys.physicalId(write.key()) == id)
          .forEach(unsent::add);
      Collections.shuffle(unsent, random);
    }
  }
}
