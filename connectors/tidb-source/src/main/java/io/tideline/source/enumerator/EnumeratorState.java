package io.tideline.source.enumerator;

import io.tideline.source.split.FeedSplit;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import java.util.List;

/**
 * What a checkpoint holds of the enumerator. The catalog is read again at the global checkpoint.
 *
 * @param startTs where the feed first started
 * @param inTransit restored splits that the readers may not have checkpointed yet
 */
public record EnumeratorState(
    String feedId, long clusterId, long startTs, long globalCheckpoint, List<FeedSplit> inTransit) {
  public static final StoredFormat<EnumeratorState> FORMAT =
      new StoredFormat<>(
          "enumerator state",
          (state, out) -> {
            Fields.writeString(state.feedId, out);
            out.writeLong(state.clusterId);
            out.writeLong(state.startTs);
            out.writeLong(state.globalCheckpoint);
            Fields.writeList(state.inTransit, FeedSplit::write, out);
          },
          in ->
              new EnumeratorState(
                  Fields.readString(in),
                  in.readLong(),
                  in.readLong(),
                  in.readLong(),
                  Fields.readList(FeedSplit::read, in)));
}
