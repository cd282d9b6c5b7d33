package io.tideline.storage.publish;

import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The publisher's state at one checkpoint. Once that completes, a copy goes under the prefix before
 * any of its files does, so a restore can tell how far the files have come.
 *
 * @param epoch of the job that took the checkpoint
 * @param history the latest runs that led here, oldest first
 * @param day the newest date in any path, in days since 1970
 * @param pending the steps that may not be done yet
 */
record Manifest(
    String feedId,
    long epoch,
    List<Run> history,
    long day,
    Map<String, NameState> names,
    List<Step> pending) {
  static final StoredFormat<Manifest> FORMAT =
      new StoredFormat<>("manifest of files", Manifest::write, Manifest::readVersion1);

  /**
   * One life of the publisher, from a start or restore to its end.
   *
   * @param steps the serial of the last step that this history has from it
   */
  record Run(String id, long steps) {}

  static Manifest empty(String feedId) {
    return new Manifest(feedId, 0, List.of(), 0, Map.of(), List.of());
  }

  long steps() {
    return history.isEmpty() ? 0 : history.get(history.size() - 1).steps;
  }

  /** Whether every step of the other is one of this one's past, or is pending here. */
  boolean continues(Manifest other) {
    if (other.history.isEmpty()) {
      return false;
    }
    Run last = other.history.get(other.history.size() - 1);
    return history.stream().anyMatch(run -> run.id.equals(last.id) && run.steps >= last.steps);
  }

  /** This one without the steps up to a serial. */
  Manifest after(long serial) {
    return new Manifest(
        feedId,
        epoch,
        history,
        day,
        names,
        pending.stream().filter(step -> step.serial() > serial).toList());
  }

  Manifest done() {
    return after(Long.MAX_VALUE);
  }

  /** This one with a date that sorts its next files behind the other's. */
  Manifest notBefore(Manifest other) {
    return new Manifest(feedId, epoch, history, Math.max(day, other.day), names, pending);
  }

  /** This one for a job whose source goes on from an earlier one, and so sends some rows again. */
  Manifest aheadOf(Manifest earlier) {
    Map<String, NameState> marked = new TreeMap<>(names);
    marked.replaceAll(
        (name, state) -> {
          NameState before = earlier.names.getOrDefault(name, NameState.UNKNOWN);
          return state.position().isAfter(before.position()) ? state.aheadOfSource() : state;
        });
    return new Manifest(feedId, epoch, history, day, marked, pending);
  }

  private void write(DataOutput out) throws IOException {
    Fields.writeString(feedId, out);
    out.writeLong(epoch);
    Fields.writeList(
        history,
        (run, to) -> {
          Fields.writeString(run.id, to);
          to.writeLong(run.steps);
        },
        out);
    out.writeLong(day);
    Fields.writeList(
        names.entrySet(),
        (name, to) -> {
          Fields.writeString(name.getKey(), to);
          name.getValue().write(to);
        },
        out);
    Fields.writeList(pending, Step::write, out);
  }

  private static Manifest readVersion1(DataInput in) throws IOException {
    String feedId = Fields.readString(in);
    long epoch = in.readLong();
    List<Run> history =
        Fields.readList(from -> new Run(Fields.readString(from), from.readLong()), in);
    long day = in.readLong();
    Map<String, NameState> names = new TreeMap<>();
    Fields.readList(from -> Map.entry(Fields.readString(from), NameState.readVersion1(from)), in)
        .forEach(name -> names.put(name.getKey(), name.getValue()));
    return new Manifest(
        feedId, epoch, history, day, names, Fields.readList(Step::readVersion1, in));
  }
}
