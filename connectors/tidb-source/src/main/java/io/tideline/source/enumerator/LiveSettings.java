package io.tideline.source.enumerator;

import io.tideline.source.request.Request;
import io.tideline.source.settings.SourceSettings;
import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * The settings that requests can change, at the global checkpoint. They win over a job's arguments,
 * unless those have changed since.
 *
 * @param passed the number of the last request that the global checkpoint has passed
 * @param epoch that of the job that stored this
 * @param givenRules the filter in its arguments
 * @param givenRate likewise
 */
public record LiveSettings(
    long passed,
    long epoch,
    List<String> givenRules,
    List<String> rules,
    long givenRate,
    long rate) {

  static LiveSettings of(SourceSettings arguments) {
    List<String> rules = arguments.tables().filter().written();
    long rate = arguments.limits().snapshotBytesPerSecond();
    return new LiveSettings(0, arguments.epoch(), rules, rules, rate, rate);
  }

  static LiveSettings read(DataInput in) throws IOException {
    return new LiveSettings(
        in.readLong(),
        in.readLong(),
        Fields.readList(Fields::readString, in),
        Fields.readList(Fields::readString, in),
        in.readLong(),
        in.readLong());
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(passed);
    out.writeLong(epoch);
    Fields.writeList(givenRules, Fields::writeString, out);
    Fields.writeList(rules, Fields::writeString, out);
    out.writeLong(givenRate);
    out.writeLong(rate);
  }

  /**
   * For a job that the command line submits: its arguments are from the record, which has every
   * update.
   */
  LiveSettings overruled() {
    return new LiveSettings(passed, epoch, rules, rules, rate, rate);
  }

  /**
   * For a restore under some arguments.
   *
   * @param keepsRules whether a request to change the filter lies ahead. Tables may have joined
   *     there already, so no other filter can take effect before it
   */
  LiveSettings under(LiveSettings given, boolean keepsRules) {
    return new LiveSettings(
        passed,
        given.epoch,
        given.rules,
        keepsRules || given.rules.equals(givenRules) ? rules : given.rules,
        given.rate,
        given.rate == givenRate ? rate : given.rate);
  }

  LiveSettings passing(Request request) {
    List<String> next = request.ask() instanceof Request.Filter filter ? filter.rules() : rules;
    return new LiveSettings(request.number(), epoch, givenRules, next, givenRate, rate);
  }

  /** A rate needs no place among the changes, and takes effect as soon as it is known. */
  LiveSettings knowing(Request request) {
    return request.ask() instanceof Request.Rate next
        ? new LiveSettings(passed, epoch, givenRules, rules, givenRate, next.bytesPerSecond())
        : this;
  }
}
