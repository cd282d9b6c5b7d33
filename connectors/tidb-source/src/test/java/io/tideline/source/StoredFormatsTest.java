package io.tideline.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.enumerator.EnumeratorState;
import io.tideline.source.enumerator.LiveSettings;
import io.tideline.source.enumerator.LoadMarks;
import io.tideline.source.enumerator.Resnapshot;
import io.tideline.source.enumerator.UnsentImports;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.Handover;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Owed;
import io.tideline.source.split.SchemaSnapshots;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.split.TableBundle;
import io.tideline.source.split.TableLoad;
import io.tideline.source.split.TableSplit;
import io.tideline.state.Position;
import io.tideline.tikv.KeyRange;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The bytes here are what savepoints hold. Add a version; never change one. */
class StoredFormatsTest {
  @Test
  void schemaSnapshotVersion1() throws IOException {
    TableDefinition table = new TableDefinition("é", "{}".getBytes(UTF_8), List.of(5L));
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "00000001 00000018 00000002 c3a9 00000002 7b7d 00000001 0000000000000005"
                    .replace(" ", ""));

    assertThat(SchemaSnapshots.FORMAT.unpack(stored)).usingRecursiveComparison().isEqualTo(table);
    assertThat(SchemaSnapshots.FORMAT.pack(table)).isEqualTo(stored);
  }

  private static final TableSplit SPLIT =
      new TableSplit("t", 9, Position.afterRowsAt(8), TableSplit.Snapshot.RUNNING);
  private static final LoadMarks NO_LOADS = new LoadMarks(0, 0, 0);
  private static final String SPLIT_V1 =
      "00 00000001 74 0000000000000009 00000010 0000000000000008 7fffffffffffffff 72";

  @Test
  void tableSplitVersion1() throws IOException {
    assertThat(FeedSplit.FORMAT.deserialize(1, bytes(SPLIT_V1))).isEqualTo(SPLIT);
    assertThat(FeedSplit.FORMAT.serialize(SPLIT)).isEqualTo(bytes(SPLIT_V1));
  }

  @Test
  void bundleVersion2() throws IOException {
    TableBundle bundle = new TableBundle(List.of(SPLIT, SPLIT));
    byte[] stored = bytes("02 00000002" + SPLIT_V1.substring(2).repeat(2));

    assertThat(FeedSplit.FORMAT.deserialize(2, stored)).isEqualTo(bundle);
    assertThat(FeedSplit.FORMAT.serialize(bundle)).isEqualTo(stored);
  }

  @Test
  void snapshotShareVersion1() throws IOException {
    SnapshotShare share =
        new SnapshotShare(
            new SnapshotId("t", 9),
            new TableDefinition("d", new byte[] {0x7b}, List.of(5L)),
            List.of(KeyRange.of(new byte[] {1}, new byte[] {2})));
    byte[] stored =
        bytes(
            "01 00000001 74 0000000000000009 00000001 64 00000001 7b 00000001 0000000000000005"
                + "00000001 00000001 01 00000001 02");

    assertThat(FeedSplit.FORMAT.serialize(share)).isEqualTo(stored);
    assertThat(FeedSplit.FORMAT.serialize(FeedSplit.FORMAT.deserialize(1, stored)))
        .isEqualTo(stored);
  }

  @Test
  void enumeratorStateVersion1() throws IOException {
    EnumeratorState state =
        new EnumeratorState("f", 2, 4, 3, List.of(SPLIT), true, Instant.EPOCH, List.of());
    byte[] stored =
        bytes("00000001 66 0000000000000002 0000000000000004 0000000000000003 00000001" + SPLIT_V1);

    assertThat(EnumeratorState.FORMAT.deserialize(1, stored)).isEqualTo(state);
  }

  @Test
  void enumeratorStateVersion2() throws IOException {
    EnumeratorState state =
        new EnumeratorState(
            "f",
            2,
            4,
            3,
            List.of(SPLIT),
            false,
            Instant.ofEpochMilli(6),
            List.of(new Resnapshot("t", 7)));
    byte[] stored =
        bytes(
            "00000001 66 0000000000000002 0000000000000004 0000000000000003 00000001"
                + SPLIT_V1
                + "00 0000000000000006 00000001 00000001 74 0000000000000007");

    assertThat(EnumeratorState.FORMAT.deserialize(2, stored)).isEqualTo(state);
  }

  @Test
  void enumeratorStateVersion3() throws IOException {
    EnumeratorState state =
        new EnumeratorState(
            "f",
            2,
            4,
            3,
            List.of(SPLIT),
            false,
            Instant.ofEpochMilli(6),
            List.of(new Resnapshot("t", 7)),
            List.of("u"),
            List.of(new UnsentImports.Import("v", 8)),
            EnumeratorState.UNKNOWN_EPOCH,
            Map.of(),
            NO_LOADS,
            null,
            Map.of());
    byte[] stored =
        bytes(
            "00000001 66 0000000000000002 0000000000000004 0000000000000003 00000001"
                + SPLIT_V1
                + "00 0000000000000006 00000001 00000001 74 0000000000000007 00000001 00000001 75"
                + "00000001 00000001 76 0000000000000008");

    assertThat(EnumeratorState.FORMAT.deserialize(3, stored)).isEqualTo(state);
  }

  @Test
  void enumeratorStateVersion4() throws IOException {
    EnumeratorState state =
        new EnumeratorState(
            "f",
            2,
            4,
            3,
            List.of(SPLIT),
            false,
            Instant.ofEpochMilli(6),
            List.of(new Resnapshot("t", 7)),
            List.of("u"),
            List.of(new UnsentImports.Import("v", 8)),
            9,
            Map.of(),
            NO_LOADS,
            null,
            Map.of());
    byte[] stored =
        bytes(
            "00000001 66 0000000000000002 0000000000000004 0000000000000003 00000001"
                + SPLIT_V1
                + "00 0000000000000006 00000001 00000001 74 0000000000000007 00000001 00000001 75"
                + "00000001 00000001 76 0000000000000008 0000000000000009");

    assertThat(EnumeratorState.FORMAT.deserialize(4, stored)).isEqualTo(state);
  }

  @Test
  void enumeratorStateVersion5() throws IOException {
    EnumeratorState state =
        new EnumeratorState(
            "f",
            2,
            4,
            3,
            List.of(),
            true,
            Instant.ofEpochMilli(6),
            List.of(),
            List.of(),
            List.of(),
            9,
            Map.of("x", "a", "y", "b"),
            NO_LOADS,
            null,
            Map.of());
    byte[] stored =
        bytes(
            "00000001 66 0000000000000002 0000000000000004 0000000000000003 00000000"
                + "01 0000000000000006 00000000 00000000 00000000 0000000000000009"
                + "00000002 00000001 78 00000001 61 00000001 79 00000001 62");

    assertThat(EnumeratorState.FORMAT.deserialize(5, stored)).isEqualTo(state);
  }

  @Test
  void enumeratorStateVersion6() throws IOException {
    EnumeratorState state =
        new EnumeratorState(
            "f",
            2,
            4,
            3,
            List.of(),
            true,
            Instant.ofEpochMilli(6),
            List.of(),
            List.of(),
            List.of(),
            9,
            Map.of("x", "a"),
            new LoadMarks(1, 2, 3),
            new LiveSettings(4, 5, List.of("a"), List.of("b"), 6, 7),
            Map.of("r", KeySpans.of(List.of(KeyRange.of(new byte[] {1}, new byte[] {2})))));
    byte[] stored =
        bytes(
            "00000001 66 0000000000000002 0000000000000004 0000000000000003 00000000"
                + "01 0000000000000006 00000000 00000000 00000000 0000000000000009 00000001 00000001 78 00000001 61"
                + "0000000000000001 0000000000000002 0000000000000003 01 0000000000000004 0000000000000005"
                + "00000001 00000001 61 00000001 00000001 62 0000000000000006 0000000000000007"
                + "00000001 00000001 72 00000001 00000001 01 00000001 02");

    assertThat(EnumeratorState.FORMAT.getVersion()).isEqualTo(6);
    assertThat(EnumeratorState.FORMAT.deserialize(6, stored)).isEqualTo(state);
    assertThat(EnumeratorState.FORMAT.serialize(state)).isEqualTo(stored);
  }

  @Test
  void slicesVersion3() throws IOException {
    KeyRange range = KeyRange.of(new byte[] {1}, new byte[] {2});
    KeySpans keys = KeySpans.of(List.of(range));
    Owed owed = new Owed(keys, KeySpans.NONE, true, false);
    TableSplit split =
        SPLIT.with(
            new TableLoad(
                owed,
                new TableLoad.Slice(10, owed),
                true,
                7,
                List.of(new Handover(6, keys, owed))));
    String keysHex = "00000001 00000001 01 00000001 02";
    String owedHex = keysHex + "00000000 01 00";
    byte[] stored =
        bytes(
            SPLIT_V1.replaceFirst("72$", "52")
                + ("01" + owedHex + "01 000000000000000a" + owedHex + "01 0000000000000007")
                + ("00000001 0000000000000006" + keysHex + owedHex));
    SnapshotShare share =
        new SnapshotShare(
            new SnapshotId("t", 9),
            new TableDefinition("d", new byte[] {0x7b}, List.of()),
            List.of(range),
            true);
    byte[] storedShare =
        bytes("03 00000001 74 0000000000000009 00000001 64 00000001 7b 00000000" + keysHex);

    assertThat(FeedSplit.FORMAT.getVersion()).isEqualTo(3);
    assertThat(FeedSplit.FORMAT.deserialize(3, stored)).isEqualTo(split);
    assertThat(FeedSplit.FORMAT.serialize(split)).isEqualTo(stored);
    assertThat(FeedSplit.FORMAT.serialize(share)).isEqualTo(storedShare);
    assertThat(FeedSplit.FORMAT.serialize(FeedSplit.FORMAT.deserialize(3, storedShare)))
        .isEqualTo(storedShare);
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }
}
