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
 */
public record SnapshotShare(SnapshotId id, TableDefinition definition, List<KeyRange> ranges)
    implements FeedSplit {
  static SnapshotShare readFields(DataInput in) throws IOException {
    return new SnapshotShare(
        new SnapshotId(Fields.readString(in), in.readLong()),
        SchemaSnapshots.read(in),
        Fields.readList(
            range -> KeyRange.of(Fields.readBytes(range), Fields.readBytes(range)), in));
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

  private static void writeRange(KeyRange range, DataOutput out) throws IOException {
    Fields.writeBytes(range.start().toByteArray(), out);
    Fields.writeBytes(range.end().toByteArray(), out);
  }
}
