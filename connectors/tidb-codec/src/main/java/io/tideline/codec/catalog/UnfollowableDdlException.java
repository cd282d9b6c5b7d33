package io.tideline.codec.catalog;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** A commit did something to captured tables that a feed cannot follow without losing rows. */
public final class UnfollowableDdlException extends Exception {
  private static final long serialVersionUID = 1L;
  private static final int MAX_NAMES = 10;

  private final String wayForward;

  /** For changes after which only a fresh copy is sure to be right. */
  UnfollowableDdlException(String what, Collection<String> tables) {
    this(
        what,
        tables,
        "Leave the tables out of the filter rules and restore the last checkpoint; once the feed is"
            + " past this point, add them again and restore with --startup initial, which sends their rows anew.");
  }

  UnfollowableDdlException(String what, String table) {
    this(what, List.of(table));
  }

  UnfollowableDdlException(String what, Collection<String> tables, String wayForward) {
    super("cannot follow " + what + ", which affects " + list(tables));
    this.wayForward = wayForward;
  }

  public String wayForward() {
    return wayForward;
  }

  private static String list(Collection<String> tables) {
    String first = tables.stream().limit(MAX_NAMES).collect(Collectors.joining(", "));
    int more = tables.size() - MAX_NAMES;
    return more > 0 ? first + " and " + more + " more" : first;
  }
}
