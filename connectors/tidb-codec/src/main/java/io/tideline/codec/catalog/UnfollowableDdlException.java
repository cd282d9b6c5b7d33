package io.tideline.codec.catalog;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** A commit did something to captured tables that a feed cannot follow without losing rows. */
public final class UnfollowableDdlException extends Exception {
  private static final long serialVersionUID = 1L;
  private static final int MAX_NAMES = 10;

  UnfollowableDdlException(String what, Collection<String> tables) {
    super("cannot follow " + what + ", which affects " + list(tables));
  }

  UnfollowableDdlException(String what, String table) {
    this(what, List.of(table));
  }

  private static String list(Collection<String> tables) {
    String first = tables.stream().limit(MAX_NAMES).collect(Collectors.joining(", "));
    int more = tables.size() - MAX_NAMES;
    return more > 0 ? first + " and " + more + " more" : first;
  }
}
