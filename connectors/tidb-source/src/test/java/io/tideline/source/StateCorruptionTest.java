package io.tideline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.enumerator.EnumeratorState;
import io.tideline.source.enumerator.Resnapshot;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.SchemaSnapshots;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.split.TableBundle;
import io.tideline.source.split.TableSplit;
import io.tideline.state.Position;
import io.tideline.state.TableCheckpoint;
import io.tideline.state.format.StoredFormat;
import io.tideline.tikv.KeyRange;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Damaged state either still reads, or is refused with the way forward. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StateCorruptionTest {
  private static final int ROUNDS = 5000;
  private static final TableDefinition TABLE =
      new TableDefinition("d", new byte[9], List.of(5L, 6L));
  private static final List<FeedSplit> SPLITS =
      List.of(
          new TableSplit("t", 9, Position.afterRowsAt(8), TableSplit.Snapshot.RUNNING),
          new TableBundle(List.of(TableSplit.fresh("a"), TableSplit.fresh("b"))),
          new SnapshotShare(
              new SnapshotId("t", 9), TABLE, List.of(KeyRange.of(new byte[] {1}, new byte[] {2}))));

  private final Random random = new Random(6);

  @Test
  void splits() throws IOException {
    for (FeedSplit split : SPLITS) {
      fuzz(FeedSplit.FORMAT, split);
    }
  }

  @Test
  void enumeratorState() throws IOException {
    fuzz(
        EnumeratorState.FORMAT,
        new EnumeratorState(
            "f", 2, 4, 3, SPLITS, true, Instant.EPOCH, List.of(new Resnapshot("t", 7))));
  }

  @Test
  void keyedState() throws IOException {
    fuzz(TableCheckpoint.FORMAT, new TableCheckpoint(Position.afterRowsAt(8), 7));
    fuzz(SchemaSnapshots.FORMAT, TABLE);
  }

  @Test
  void aLongFieldIsNoDamage() throws IOException {
    byte[] json = new byte[5_000_001];
    random.nextBytes(json);

    byte[] stored = SchemaSnapshots.FORMAT.pack(new TableDefinition("d", json, List.of()));

    assertThat(SchemaSnapshots.FORMAT.unpack(stored).json()).isEqualTo(json);
  }

  private <T> void fuzz(StoredFormat<T> format, T value) throws IOException {
    byte[] whole = format.pack(value);
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] damaged =
          Arrays.copyOf(whole, round % 10 == 0 ? 1 + round % whole.length : whole.length);
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
      try {
        assertThat(format.unpack(damaged).toString()).isNotEmpty();
      } catch (IOException e) {
        assertThat(e.getMessage()).matches("A stored .* (is damaged|has version).* Restore .*");
        refused++;
      }
    }
    assertThat(refused).isBetween(ROUNDS / 10, ROUNDS * 9 / 10);
  }
}
