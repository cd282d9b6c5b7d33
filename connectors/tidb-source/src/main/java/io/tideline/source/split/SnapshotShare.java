package io.tideline.source.split;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.state.format.Fields;
import io.tideline.tikv.KeyRange;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * The part of a snapshot that one reader has yet to emit.
 *
 * @param ranges the keys left to read. Each range was one region when the snapshot began, and
 *     shrinks as its rows are emitted
 * @param again whether the destination may have some of the rows already
 */
public record SnapshotShare(
    SnapshotId id, TableDefinition definition, List<KeyRange> ranges, boolean again)
    implements FeedSplit {
  public SnapshotShare(SnapshotId id, TableDefinition definition, List<KeyRange> ranges) {
    this(id, definition, ranges, false);
  }

  static SnapshotShare readFields(DataInput in, boolean again) throws IOException {
    return new SnapshotShare(
        new SnapshotId(Fields.readString(in), in.readLong()),
        SchemaSnapshots.read(in),
        Fields.readList(SnapshotShare::readRange, in),
        again);
  }

  @Override
  public void writeFields(DataOutput out) throws IOException {
    Fields.writeString(id.name(), out);
    out.writeLong(id.ts());
    SchemaSnapshots.write(definition, out);
    Fields.writeList(ranges, SnapshotShare::writeRange, out);
  }

  @Override
  public String splitId() {
    return id.name() + "@" + id.ts();
  }

  static KeyRange readRange(DataInput in) throws IOException {
    return KeyRange.of(Fields.readBytes(in), Fields.readBytes(in));
  }

  static void writeRange(KeyRange range, DataOutput out) throws IOException {
    Fields.writeBytes(range.start().toByteArray(), out);
    Fields.writeBytes(range.end().toByteArray(), out);
  }
}
