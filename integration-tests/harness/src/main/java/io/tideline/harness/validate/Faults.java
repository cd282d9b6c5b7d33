package io.tideline.harness.validate;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** Counts every fault and describes the first few of each kind. */
final class Faults {
  enum Fault {
    MISSING,
    ALTERED,
    DUPLICATED,
    INVENTED,
    OUT_OF_SCOPE,
    OUT_OF_ORDER,
    WRONG_PARTITION,
    BEHIND_WATERMARK,
    MALFORMED
  }

  private static final int DESCRIBED_PER_KIND = 5;
  private static final int MAX_DETAIL_LENGTH = 2_000;

  private final Map<Fault, Long> counts = new EnumMap<>(Fault.class);
  private final List<String> problems = new ArrayList<>();

  void add(Fault fault, Supplier<String> detail) {
    if (counts.merge(fault, 1L, Long::sum) <= DESCRIBED_PER_KIND) {
      String text = detail.get();
      problems.add(
          fault.name().toLowerCase(Locale.ROOT).replace('_', ' ')
              + ": "
              + (text.length() > MAX_DETAIL_LENGTH
                  ? text.substring(0, MAX_DETAIL_LENGTH) + "..."
                  : text));
    }
  }

  Verdict verdict(long committed, long delivered) {
    return new Verdict(
        committed,
        delivered,
        count(Fault.MISSING) + count(Fault.ALTERED),
        count(Fault.DUPLICATED),
        count(Fault.OUT_OF_ORDER) + count(Fault.WRONG_PARTITION) + count(Fault.BEHIND_WATERMARK),
        List.copyOf(problems));
  }

  private long count(Fault fault) {
    return counts.getOrDefault(fault, 0L);
  }
}
