package io.tideline.demo.soak;

import io.tideline.harness.iceberg.Syncpoint;
import io.tideline.harness.validate.Message;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Whether the balances add up at every watermark. It needs no ledger: it sums what a consumer has
 * read when each partition has reached the watermark.
 *
 * @param balanced the watermarks at which they did
 */
record BankTotal(long balanced, List<String> problems) {
  private static final int DESCRIBED = 5;

  /**
   * @param messages those of each partition in offset order
   * @param startTs of the existing rows, before which the topic holds no money
   */
  static BankTotal check(List<Message> messages, long startTs, long total) {
    Collection<List<Message>> partitions =
        messages.stream().collect(Collectors.groupingBy(Message::partition)).values();
    List<Long> watermarks =
        messages.stream()
            .filter(m -> m.kind() == Message.Kind.WATERMARK && m.commitTs() >= startTs)
            .map(Message::commitTs)
            .distinct()
            .sorted()
            .toList();
    long balanced = 0;
    List<String> problems = new ArrayList<>();
    for (long watermark : watermarks) {
      List<OptionalLong> sums = partitions.stream().map(one -> sumAt(watermark, one)).toList();
      if (sums.stream().allMatch(OptionalLong::isPresent)) {
        long sum = sums.stream().mapToLong(OptionalLong::getAsLong).sum();
        if (sum == total) {
          balanced++;
        } else if (problems.size() < DESCRIBED) {
          problems.add(
              "total: the bank holds %s at watermark %s, not %s".formatted(sum, watermark, total));
        }
      }
    }
    return new BankTotal(balanced, problems);
  }

  /**
   * The same at every tag that all tables have. A reader of any other is told that it is absent.
   */
  static BankTotal atTags(List<Syncpoint> syncpoints, long total) {
    long balanced = 0;
    List<String> problems = new ArrayList<>();
    for (Syncpoint tag : syncpoints.stream().filter(one -> one.untagged().isEmpty()).toList()) {
      long sum =
          tag.tables().stream()
              .flatMap(table -> table.rows().stream())
              .mapToLong(BankTotal::balance)
              .sum();
      if (sum == total) {
        balanced++;
      } else if (problems.size() < DESCRIBED) {
        problems.add(
            "total: the bank holds %s at syncpoint-%s, not %s".formatted(sum, tag.ts(), total));
      }
    }
    return new BankTotal(balanced, problems);
  }

  /** Empty if the partition never gets there. */
  private static OptionalLong sumAt(long watermark, List<Message> partition) {
    long sum = 0;
    for (Message m : partition) {
      if (m.kind() == Message.Kind.WATERMARK && m.commitTs() >= watermark) {
        return OptionalLong.of(sum);
      }
      if (m.commitTs() <= watermark) {
        sum += balance(m.after()) - balance(m.before());
      }
    }
    return OptionalLong.empty();
  }

  private static long balance(@Nullable Map<String, @Nullable String> row) {
    String balance = row == null ? null : row.get(Bank.BALANCE);
    return balance == null ? 0 : Long.parseLong(balance);
  }
}
