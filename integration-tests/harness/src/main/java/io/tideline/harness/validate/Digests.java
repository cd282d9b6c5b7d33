package io.tideline.harness.validate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.ledger.CommittedChange;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Replaces long values by digests, so that the judge need not hold each several times. */
public final class Digests {
  private static final int LONGEST = 100;

  private Digests() {}

  static CommittedChange shorten(CommittedChange c) {
    Map<String, @Nullable String> before = c.before();
    Map<String, @Nullable String> after = c.after();
    return new CommittedChange(
        c.database(),
        c.table(),
        c.startTs(),
        c.commitTs(),
        before == null ? null : shorten(before),
        after == null ? null : shorten(after));
  }

  /** Leaves its own results as they are. */
  public static Map<String, @Nullable String> shorten(Map<String, @Nullable String> row) {
    Map<String, @Nullable String> shortened = new LinkedHashMap<>();
    row.forEach(
        (column, value) ->
            shortened.put(
                column,
                value == null || value.length() <= LONGEST
                    ? value
                    : value.substring(0, 20)
                        + "..."
                        + UUID.nameUUIDFromBytes(value.getBytes(UTF_8))));
    return shortened;
  }
}
