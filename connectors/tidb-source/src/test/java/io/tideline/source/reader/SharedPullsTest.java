package io.tideline.source.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.key.RecordKeys;
import io.tideline.source.split.Shard;
import io.tideline.source.split.TableRanges;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedPullsTest {
  private static final int SHARDS = 3;
  private static final int END = 300;

  private final List<Stream> streams = new ArrayList<>();
  private final List<CommittedWrite> history =
      LongStream.rangeClosed(1, END)
          .mapToObj(ts -> new CommittedWrite(ts - 1, ts, key(ts), new byte[1], null))
          .toList();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void eachShardGetsItsOwnRowsThoughOthersComeAndGo(long seed) {
    Random random = new Random(seed);
    SharedPulls pulls = new SharedPulls(this::subscribe);
    List<Reader> shards =
        IntStream.range(0, SHARDS)
            .mapToObj(
                shard ->
                    new Reader(pulls.pullerOf(new Shard("`d`.`t` range 1", shard, SHARDS).name(0))))
            .toList();
    shards.forEach(shard -> shard.reopen(0));

    while (shards.stream().anyMatch(shard -> shard.resolvedTs < END)) {
      if (random.nextInt(100) == 0) {
        Reader shard = shards.get(random.nextInt(SHARDS));
        shard.reopen(Math.max(0, shard.resolvedTs - random.nextInt(20)));
      }
      assertThat(streams).filteredOn(stream -> !stream.closed).hasSize(1);
      // A closed one is heard a little longer.
      streams.get(streams.size() - 1 - random.nextInt(2)).step();
    }

    assertThat(shards.stream().flatMap(shard -> shard.commits.stream()))
        .containsExactlyInAnyOrderElementsOf(
            history.stream().map(CommittedWrite::commitTs).toList());
    assertThat(shards).allMatch(shard -> shard.commits.size() > END / SHARDS / 2);
    shards.forEach(shard -> shard.pull.close().run());
    assertThat(streams).allMatch(stream -> stream.closed);
  }

  @Test
  void theHashIsPartOfStoredState() {
    assertThat(LongStream.range(0, 8).mapToInt(id -> Shard.indexOf(key(id), 4)))
        .containsExactly(2, 1, 1, 2, 1, 2, 2, 1);
  }

  private static byte[] key(long id) {
    return ByteBuffer.allocate(19).put(RecordKeys.start(1)).putLong(id).array();
  }

  private Puller.Pull subscribe(long id, KeyRange keys, long startTs, FeedListener listener) {
    Stream stream = new Stream(startTs, listener);
    streams.add(stream);
    return new Puller.Pull(() -> stream.closed = true, () -> "");
  }

  private final class Stream {
    final FeedListener listener;
    long ts;
    boolean closed;

    Stream(long ts, FeedListener listener) {
      this.ts = ts;
      this.listener = listener;
    }

    void step() {
      if (ts < END) {
        listener.onWrites(List.of(history.get((int) ts++)));
        if (ts % 10 == 0) {
          listener.onResolved(ts);
        }
      }
    }
  }

  private static final class Reader implements FeedListener {
    final Puller puller;
    final Set<Long> commits = new HashSet<>();
    Puller.Pull pull = Puller.Pull.NOTHING;
    long resolvedTs;

    Reader(Puller puller) {
      this.puller = puller;
    }

    void reopen(long ts) {
      pull.close().run();
      commits.removeIf(commitTs -> commitTs > ts);
      resolvedTs = ts;
      pull = puller.pull(1, TableRanges.rowsOf(1), ts, this);
    }

    @Override
    public void onWrites(List<CommittedWrite> writes) {
      assertThat(writes).allMatch(write -> write.commitTs() > resolvedTs);
      writes.forEach(write -> commits.add(write.commitTs()));
    }

    @Override
    public void onResolved(long ts) {
      assertThat(ts).isGreaterThan(resolvedTs);
      resolvedTs = ts;
    }
  }
}
