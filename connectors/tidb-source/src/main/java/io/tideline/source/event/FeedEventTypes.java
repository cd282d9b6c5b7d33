package io.tideline.source.event;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.delivery.BatchTypes;
import io.tideline.core.delivery.SliceMark;
import io.tideline.core.delivery.TableSchema;
import io.tideline.core.destination.Coverage;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StreamType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Instant;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** How the source's records cross the network. Checkpoints are aligned, so none is ever stored. */
public final class FeedEventTypes {
  public static final TypeInformation<FeedEvent> EVENT =
      new StreamType<>(FeedEvent.class, FeedEventTypes::write, FeedEventTypes::read);
  public static final TypeInformation<Progress> PROGRESS =
      new StreamType<>(Progress.class, FeedEventTypes::writeProgress, FeedEventTypes::readProgress);

  private static final int BATCH = 0;
  private static final int RETIRED = 1;
  private static final int GLOBAL_CHECKPOINT = 2;
  private static final int SNAPSHOT = 3;

  private FeedEventTypes() {}

  private static void write(FeedEvent event, DataOutput out) throws IOException {
    if (event instanceof TableBatch batch) {
      out.writeByte(BATCH);
      Fields.writeString(batch.name(), out);
      Fields.writeBytes(batch.previous().bytes(), out);
      Fields.writeBytes(batch.rows().bytes(), out);
      Fields.writeOptional(batch.change(), BatchTypes::writeChange, out);
      out.writeLong(batch.completeThrough());
      Fields.writeOptional(batch.slice(), SliceMark::write, out);
    } else if (event instanceof SnapshotBatch batch) {
      out.writeByte(SNAPSHOT);
      Fields.writeString(batch.name(), out);
      out.writeInt(batch.lane());
      out.writeLong(batch.schema().ts());
      batch.schema().definition().send(out);
      Fields.writeBytes(batch.rows().bytes(), out);
      Fields.writeOptional(batch.slice(), SliceMark::write, out);
    } else if (event instanceof Progress progress) {
      out.writeByte(GLOBAL_CHECKPOINT);
      writeProgress(progress, out);
    } else {
      out.writeByte(RETIRED);
      Fields.writeString(event.key(), out);
    }
  }

  private static FeedEvent read(DataInput in) throws IOException {
    return switch (in.readByte()) {
      case BATCH ->
          new TableBatch(
              Fields.readString(in),
              BatchTypes.readPosition(in),
              BatchTypes.readRows(in),
              Fields.readOptional(BatchTypes::readChange, in),
              in.readLong(),
              Fields.readOptional(SliceMark::read, in));
      case SNAPSHOT ->
          new SnapshotBatch(
              Fields.readString(in),
              in.readInt(),
              new TableSchema(in.readLong(), TableDefinition.receive(in)),
              BatchTypes.readRows(in),
              Fields.readOptional(SliceMark::read, in));
      case GLOBAL_CHECKPOINT -> readProgress(in);
      case RETIRED -> new TableRetired(Fields.readString(in));
      default -> throw new IOException("A record of the source is damaged.");
    };
  }

  private static void writeProgress(Progress progress, DataOutput out) throws IOException {
    out.writeLong(progress.globalCheckpoint());
    Fields.writeOptional(progress.stopReason(), Fields::writeString, out);
    out.writeBoolean(progress.finished());
    out.writeLong(progress.coverage().wholeFrom());
    out.writeLong(progress.coverage().othersTs());
    Fields.writeOptional(
        progress.coverage().loading(),
        (names, to) -> Fields.writeList(names, Fields::writeString, to),
        out);
    out.writeLong(progress.report().movedAt().toEpochMilli());
    out.writeInt(progress.report().resnapshots());
    Fields.writeOptional(progress.report().problem(), Fields::writeString, out);
    LoadProgress load = progress.report().load();
    out.writeInt(load.tables());
    writePart(load.whole(), out);
    Fields.writeList(load.largest(), FeedEventTypes::writePart, out);
  }

  private static Progress readProgress(DataInput in) throws IOException {
    return new Progress(
        in.readLong(),
        Fields.readOptional(Fields::readString, in),
        in.readBoolean(),
        new Coverage(
            in.readLong(),
            in.readLong(),
            Fields.readOptional(from -> Fields.readList(Fields::readString, from), in)),
        new Progress.Report(
            Instant.ofEpochMilli(in.readLong()),
            in.readInt(),
            Fields.readOptional(Fields::readString, in),
            new LoadProgress(
                in.readInt(), readPart(in), Fields.readList(FeedEventTypes::readPart, in))));
  }

  private static void writePart(LoadProgress.Part part, DataOutput out) throws IOException {
    Fields.writeString(part.name(), out);
    out.writeLong(part.regions());
    out.writeLong(part.regionsDone());
    out.writeLong(part.rowsPerSecond());
    out.writeLong(part.secondsLeft());
  }

  private static LoadProgress.Part readPart(DataInput in) throws IOException {
    return new LoadProgress.Part(
        Fields.readString(in), in.readLong(), in.readLong(), in.readLong(), in.readLong());
  }
}
