package io.tideline.source.enumerator;

import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.KeySpans;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint holds of the enumerator. The catalog is read again at the global checkpoint.
 *
 * @param startTs where the feed first started
 * @param inTransit restored splits that the readers may not have checkpointed yet
 * @param admitted false until a start without state has been found not to replace a live feed
 * @param movedAt the last progress, so that time without any counts across restarts
 * @param resnapshots the requests yet to be served, and served ones whose flag is still given, so
 *     that the flag does not repeat them
 * @param lostKeys the names that are captured at the global checkpoint although their key has gone
 * @param firstEpoch that of the start that began this state, or {@link #UNKNOWN_EPOCH}
 * @param sources by the name of each routed table, its name in TiDB
 * @param live null if the source takes no requests, and in versions before 6
 * @param ranges by name, the keys of the cut tables' ranges at the global checkpoint
 */
public record EnumeratorState(
    String feedId,
    long clusterId,
    long startTs,
    long globalCheckpoint,
    List<FeedSplit> inTransit,
    boolean admitted,
    Instant movedAt,
    List<Resnapshot> resnapshots,
    List<String> lostKeys,
    List<UnsentImports.Import> unsentImports,
    long firstEpoch,
    Map<String, String> sources,
    LoadMarks loads,
    @Nullable LiveSettings live,
    Map<String, KeySpans> ranges)
    implements EnumeratorCheckpoint {
  /** Versions before 4 did not store it. */
  public static final long UNKNOWN_EPOCH = Long.MAX_VALUE;

  public static final StoredFormat<EnumeratorState> FORMAT =
      new StoredFormat<>(
          "enumerator state",
          EnumeratorState::write,
          EnumeratorState::readVersion1,
          EnumeratorState::readVersion2,
          EnumeratorState::readVersion3,
          EnumeratorState::readVersion4,
          EnumeratorState::readVersion5,
          EnumeratorState::readVersion6);

  /** State in which no table has lost its key and no import has been found. */
  public EnumeratorState(
      String feedId,
      long clusterId,
      long startTs,
      long globalCheckpoint,
      List<FeedSplit> inTransit,
      boolean admitted,
      Instant movedAt,
      List<Resnapshot> resnapshots) {
    this(
        feedId,
        clusterId,
        startTs,
        globalCheckpoint,
        inTransit,
        admitted,
        movedAt,
        resnapshots,
        List.of(),
        List.of(),
        UNKNOWN_EPOCH,
        Map.of(),
        LoadMarks.NONE,
        null,
        Map.of());
  }

  public EnumeratorState withFeedId(String id) {
    return with(id, firstEpoch, sources, loads, live, ranges);
  }

  public EnumeratorState withFirstEpoch(long epoch) {
    return with(feedId, epoch, sources, loads, live, ranges);
  }

  private EnumeratorState with(
      String id,
      long epoch,
      Map<String, String> routed,
      LoadMarks marks,
      @Nullable LiveSettings changed,
      Map<String, KeySpans> cut) {
    return new EnumeratorState(
        id,
        clusterId,
        startTs,
        globalCheckpoint,
        inTransit,
        admitted,
        movedAt,
        resnapshots,
        lostKeys,
        unsentImports,
        epoch,
        routed,
        marks,
        changed,
        cut);
  }

  /** Whether the start's existing rows are not all sent. They count as committed at its ts. */
  boolean isInFirstLoad() {
    return globalCheckpoint < startTs;
  }

  private void write(DataOutput out) throws IOException {
    Fields.writeString(feedId, out);
    out.writeLong(clusterId);
    out.writeLong(startTs);
    out.writeLong(globalCheckpoint);
    Fields.writeList(inTransit, FeedSplit::write, out);
    out.writeBoolean(admitted);
    out.writeLong(movedAt.toEpochMilli());
    Fields.writeList(
        resnapshots,
        (resnapshot, to) -> {
          Fields.writeString(resnapshot.name(), to);
          to.writeLong(resnapshot.ts());
        },
        out);
    Fields.writeList(lostKeys, Fields::writeString, out);
    Fields.writeList(
        unsentImports,
        (unsent, to) -> {
          Fields.writeString(unsent.name(), to);
          to.writeLong(unsent.ts());
        },
        out);
    out.writeLong(firstEpoch);
    Fields.writeList(
        List.copyOf(new TreeMap<>(sources).entrySet()),
        (source, to) -> {
          Fields.writeString(source.getKey(), to);
          Fields.writeString(source.getValue(), to);
        },
        out);
    loads.write(out);
    Fields.writeOptional(live, LiveSettings::write, out);
    Fields.writeList(
        new TreeMap<>(ranges).entrySet(),
        (range, to) -> {
          Fields.writeString(range.getKey(), to);
          range.getValue().write(to);
        },
        out);
  }

  private static EnumeratorState readVersion1(DataInput in) throws IOException {
    return new EnumeratorState(
        Fields.readString(in),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        Fields.readList(FeedSplit::read, in),
        true,
        Instant.EPOCH,
        List.of());
  }

  private static EnumeratorState readVersion2(DataInput in) throws IOException {
    EnumeratorState first = readVersion1(in);
    return new EnumeratorState(
        first.feedId,
        first.clusterId,
        first.startTs,
        first.globalCheckpoint,
        first.inTransit,
        in.readBoolean(),
        Instant.ofEpochMilli(in.readLong()),
        Fields.readList(from -> new Resnapshot(Fields.readString(from), from.readLong()), in));
  }

  private static EnumeratorState readVersion3(DataInput in) throws IOException {
    EnumeratorState second = readVersion2(in);
    return new EnumeratorState(
        second.feedId,
        second.clusterId,
        second.startTs,
        second.globalCheckpoint,
        second.inTransit,
        second.admitted,
        second.movedAt,
        second.resnapshots,
        Fields.readList(Fields::readString, in),
        Fields.readList(
            from -> new UnsentImports.Import(Fields.readString(from), from.readLong()), in),
        UNKNOWN_EPOCH,
        Map.of(),
        LoadMarks.NONE,
        null,
        Map.of());
  }

  private static EnumeratorState readVersion4(DataInput in) throws IOException {
    return readVersion3(in).withFirstEpoch(in.readLong());
  }

  private static EnumeratorState readVersion5(DataInput in) throws IOException {
    EnumeratorState fourth = readVersion4(in);
    Map<String, String> sources = new HashMap<>();
    Fields.readList(from -> Map.entry(Fields.readString(from), Fields.readString(from)), in)
        .forEach(source -> sources.put(source.getKey(), source.getValue()));
    return fourth.with(fourth.feedId, fourth.firstEpoch, sources, LoadMarks.NONE, null, Map.of());
  }

  private static EnumeratorState readVersion6(DataInput in) throws IOException {
    EnumeratorState fifth = readVersion5(in);
    return fifth.with(
        fifth.feedId,
        fifth.firstEpoch,
        fifth.sources,
        LoadMarks.read(in),
        Fields.readOptional(LiveSettings::read, in),
        Fields.readList(from -> Map.entry(Fields.readString(from), KeySpans.read(from)), in)
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (one, same) -> one)));
  }
}
