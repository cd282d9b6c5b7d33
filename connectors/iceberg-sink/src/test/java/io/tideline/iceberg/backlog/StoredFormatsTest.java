package io.tideline.iceberg.backlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.Handles;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import io.tideline.state.format.StoredFormat;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Savepoints hold these bytes. A change needs a new version, and these cases stay. */
class StoredFormatsTest {
  private static final TableDefinition TABLE =
      new TableDefinition("db", "{}".getBytes(UTF_8), List.of());
  private static final RowBlock ROWS =
      RowBlock.of(List.of(RawRow.of(7, 5, new byte[] {'k'}, new byte[] {'v'}, null)));

  @Test
  void entriesVersion1() throws IOException {
    assertPinned(
        Entry.FORMAT,
        new Entry.Rows(ROWS),
        "720000001f0000001200000001ffffffff00000000000000070000000000000005026b76");
    assertPinned(
        Entry.FORMAT,
        new Entry.Existing(ROWS),
        "780000001f0000001200000001ffffffff00000000000000070000000000000005026b76");
    assertPinned(
        Entry.FORMAT,
        new Entry.Change(7, Entry.Kind.KEEP, TABLE, false),
        "63000000000000000700000000026462000000027b7d00");
    assertPinned(
        Entry.FORMAT,
        new Entry.Change(7, Entry.Kind.EMPTY, TABLE, false),
        "63000000000000000701000000026462000000027b7d00");
    assertPinned(
        Entry.FORMAT,
        new Entry.Change(7, Entry.Kind.LOAD, TABLE, true),
        "63000000000000000702000000026462000000027b7d01");
    assertPinned(
        Entry.FORMAT,
        new Entry.Change(7, Entry.Kind.TAKE, TABLE, false),
        "63000000000000000703000000026462000000027b7d00");
    assertPinned(Entry.FORMAT, new Entry.Removal(7, null), "64000000000000000700");
    assertPinned(Entry.FORMAT, new Entry.Removal(7, "db"), "64000000000000000701000000026462");
    assertPinned(Entry.FORMAT, new Entry.End(7), "650000000000000007");
  }

  @Test
  void entriesVersion2() throws IOException {
    assertPinned(Entry.FORMAT, 2, new Entry.Slice(7), "730000000000000007");
    assertPinned(
        Entry.FORMAT,
        2,
        new Entry.SliceEnd(7, true, List.of(new Handles(1, 2))),
        "7a0000000000000007010000000100000000000000010000000000000002");
  }

  @Test
  void partVersion1() throws IOException {
    assertPinned(
        Part.FORMAT,
        new Part(3, 1, 2, 4, List.of("r"), List.of("d")),
        "0000000000000003000000000000000100000000000000020000000000000004000000010000000172000000010000000164");
  }

  @Test
  void extentVersion1() throws IOException {
    Head loading = new Head(TABLE, 1, 2, new Head.Load(3, 4, new Head.Layout("l", "p", "s", "t")));
    assertPinned(
        Extent.FORMAT,
        new Extent(loading, 5, 6, 7, 8),
        "01000000026462000000027b7d00000000000000010000000000000002010000000000000003000000000000000401000000016c0000000170000000017300000001740000000000000005000000000000000600000000000000070000000000000008");
    assertPinned(
        Extent.FORMAT,
        new Extent(Head.NONE, 5, 6, 7, 8),
        "0000000000000000000000000000000000000000000000000005000000000000000600000000000000070000000000000008");
  }

  private static <T> void assertPinned(StoredFormat<T> format, T value, String hex)
      throws IOException {
    assertPinned(format, 1, value, hex);
  }

  private static <T> void assertPinned(StoredFormat<T> format, int version, T value, String hex)
      throws IOException {
    byte[] pinned = HexFormat.of().parseHex(hex);
    assertThat(format.serialize(value)).isEqualTo(pinned);
    assertThat(format.serialize(format.deserialize(version, pinned))).isEqualTo(pinned);
  }
}
