package io.tideline.iceberg.write;

import io.tideline.iceberg.backlog.Part;
import io.tideline.iceberg.backlog.RangeWork;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StreamType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** What the subtasks that write key ranges tell all those that publish. */
sealed interface Notice {
  TypeInformation<Notice> TYPE = new StreamType<>(Notice.class, Notice::write, Notice::read);

  record GlobalCheckpoint(long ts) implements Notice {}

  /**
   * Comes whenever the front of a range's backlog changes.
   *
   * @param floor and {@code awaitedTs} as in {@link RangeWork}
   */
  record Moved(String range, long floor, long awaitedTs, @Nullable Part part) implements Notice {}

  /** One of so many subtasks has told of all its restored ranges. */
  record Restored(int subtasks) implements Notice {}

  /**
   * A subtask's input has ended, and it lets no checkpoint through until its ranges are written.
   */
  record Draining() implements Notice {}

  private static void write(Notice notice, DataOutput out) throws IOException {
    if (notice instanceof GlobalCheckpoint checkpoint) {
      out.writeByte('g');
      out.writeLong(checkpoint.ts);
    } else if (notice instanceof Moved moved) {
      out.writeByte('m');
      Fields.writeString(moved.range, out);
      out.writeLong(moved.floor);
      out.writeLong(moved.awaitedTs);
      Fields.writeOptional(moved.part, Part::write, out);
    } else if (notice instanceof Restored restored) {
      out.writeByte('r');
      out.writeInt(restored.subtasks);
    } else {
      out.writeByte('d');
    }
  }

  private static Notice read(DataInput in) throws IOException {
    return switch (in.readByte()) {
      case 'g' -> new GlobalCheckpoint(in.readLong());
      case 'm' ->
          new Moved(
              Fields.readString(in),
              in.readLong(),
              in.readLong(),
              Fields.readOptional(Part::read, in));
      case 'r' -> new Restored(in.readInt());
      default -> new Draining();
    };
  }
}
