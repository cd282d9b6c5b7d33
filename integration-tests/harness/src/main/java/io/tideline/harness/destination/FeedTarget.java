package io.tideline.harness.destination;

import io.tideline.harness.validate.Requested;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.TableContents;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.Ledger;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Future;

/** One feed's part of a destination: where it writes, and the reader of what it wrote. */
public interface FeedTarget extends AutoCloseable {
  String feedId();

  String sinkUri();

  /** Lines that the feed's config file must have, as dotted keys outside any TOML table. */
  default String config() {
    return "";
  }

  /** The feed's checkpoint as the destination shows it to readers, if it has such a mark. */
  default OptionalLong announced() {
    return OptionalLong.empty();
  }

  /** How often the latest {@link #judge} made each of its own checks, and met each rare case. */
  default Map<String, Long> seen() {
    return Map.of();
  }

  /** How the names of the feed's databases in TiDB must begin, if the destination shares them. */
  String databasePrefix();

  /**
   * Holds what the destination has, and the history of what it was given, against what TiDB
   * committed. TiDB must have committed nothing since the scope's end.
   *
   * @param tables the captured tables as they are at that end
   */
  Verdict judge(Ledger ledger, Scope scope, List<TableContents> tables) throws IOException;

  /**
   * The same for a feed that loads in slices and takes requests. Rows are told apart as in {@link
   * SlicedLedger}, and the ledger expects no existing rows.
   */
  default Verdict judgeSliced(
      Ledger ledger, Scope scope, Requested requested, List<TableContents> tables)
      throws IOException {
    return judge(ledger, scope, tables);
  }

  /** What the destination was given, in its order, to look into a failure. */
  List<String> history() throws IOException;

  /** What the feed keeps there for its own use, which {@code tideline remove} must clear. */
  List<String> bookkeeping() throws IOException;

  /** Whether a running feed ever has {@link #bookkeeping} there. */
  default boolean keepsBookkeeping() {
    return true;
  }

  /** Sets one of {@link DestinationUnderTest#cuts}. The result is done once it has struck. */
  default Future<?> cut(Cut cut) {
    throw new IllegalArgumentException("This destination has no cut " + cut);
  }

  @Override
  void close() throws IOException;
}
