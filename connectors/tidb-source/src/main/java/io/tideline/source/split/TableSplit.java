package io.tideline.source.split;

import io.tideline.state.Position;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.util.MathUtils;

/**
 * One table name, as of its last batch.
 *
 * @param startTs everything up to here was emitted. A quiet table's goes stale, and GC may pass it:
 *     pull from the greater of this and the global checkpoint
 * @param lastEmitted what the next batch follows
 */
public record TableSplit(String name, long startTs, Position lastEmitted)
    implements SourceSplit, Serializable {
  public static final StoredFormat<TableSplit> FORMAT =
      new StoredFormat<>("table split", TableSplit::write, TableSplit::read);

  /** A name that is dropped and created again stays with one reader, and so in order. */
  public static int ownerOf(String name, int parallelism) {
    return MathUtils.murmurHash(name.hashCode()) % parallelism;
  }

  public static TableSplit read(DataInput in) throws IOException {
    return new TableSplit(
        Fields.readString(in), in.readLong(), Position.fromBytes(Fields.readBytes(in)));
  }

  public void write(DataOutput out) throws IOException {
    Fields.writeString(name, out);
    out.writeLong(startTs);
    Fields.writeBytes(lastEmitted.bytes(), out);
  }

  @Override
  public String splitId() {
    return name;
  }
}
