package io.tideline.harness.validate;

import io.tideline.harness.validate.Event.Operation;
import io.tideline.harness.validate.Faults.Fault;
import io.tideline.harness.validate.Message.Kind;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** The guarantees about where and when messages arrive. */
final class OrderCheckers {
  private record Table(String database, String name, String key) {}

  /**
   * @param key empty for all of the table
   */
  private record Lane(String database, String lowerCaseTable, int partition, String key) {
    static Lane of(Message m, boolean perKey) {
      return new Lane(
          m.database(), m.table().toLowerCase(Locale.ROOT), m.partition(), perKey ? keyOf(m) : "");
    }
  }

  private record Transaction(Lane lane, long startTs, long commitTs) {}

  private static final Comparator<Message> COMMIT_ORDER =
      Comparator.comparingLong(Message::commitTs).thenComparing(m -> m.kind() == Kind.DDL);

  private OrderCheckers() {}

  /**
   * Per table name and partition, commit ts ascends, and a DDL follows the rows of its own ts.
   *
   * @param perKey whether rows with different keys may pass each other, though no DDL
   */
  static void commitOrder(List<Message> rowsAndDdl, boolean perKey, Faults faults) {
    Map<Lane, Message> ofTable = new HashMap<>();
    Map<Lane, Message> ofKey = new HashMap<>();
    Map<Lane, Message> ddl = new HashMap<>();
    BinaryOperator<Message> later = BinaryOperator.maxBy(COMMIT_ORDER);
    for (Message m : rowsAndDdl) {
      Lane table = Lane.of(m, false);
      Message any = ofTable.merge(table, m, later);
      Message ahead =
          m.kind() == Kind.DDL
              ? ddl.merge(table, any, later)
              : later.apply(ofKey.merge(Lane.of(m, perKey), m, later), ddl.getOrDefault(table, m));
      if (COMMIT_ORDER.compare(ahead, m) > 0) {
        faults.add(Fault.OUT_OF_ORDER, () -> m.describe() + " follows " + ahead.describe());
      }
    }
  }

  /**
   * In one transaction: deletes, updates, inserts. Messages carry no start ts, so the ledger says
   * whose they are. A change that several transactions made at one commit ts is late only if it is
   * late for all of them, and moves them on only with its last copy.
   */
  static void transactionOrder(Comparison comparison, boolean perKey, Faults faults) {
    Map<Transaction, Operation> reached = new HashMap<>();
    for (Comparison.Match match : comparison.matched) {
      Message m = match.message();
      Operation operation = match.event().heading().operation();
      boolean late = m.kind() == Kind.ROW;
      for (long startTs : match.startTs()) {
        Transaction transaction = new Transaction(Lane.of(m, perKey), startTs, m.commitTs());
        if (reached.getOrDefault(transaction, operation).compareTo(operation) <= 0) {
          late = false;
          if (match.lastCopy() || match.startTs().size() == 1) {
            reached.put(transaction, operation);
          }
        }
      }
      if (late) {
        faults.add(
            Fault.OUT_OF_ORDER,
            () -> m.describe() + " breaks its transaction's order: deletes, updates, inserts");
      }
    }
  }

  /** DDL goes to partition 0, and the rows of a table, or of each key, all go to one partition. */
  static void onePartition(List<Message> rowsAndDdl, boolean perKey, Faults faults) {
    Map<Table, Integer> homes = new HashMap<>();
    for (Message m : rowsAndDdl) {
      int home =
          m.kind() == Kind.DDL
              ? 0
              : homes.computeIfAbsent(
                  new Table(m.database(), m.table(), perKey ? keyOf(m) : ""),
                  unused -> m.partition());
      if (m.partition() != home) {
        faults.add(Fault.WRONG_PARTITION, () -> m.describe() + " belongs in partition " + home);
      }
    }
  }

  /** After a watermark its partition has only later rows and DDL, and no lower watermark. */
  static void watermarksHold(List<Message> messages, Faults faults) {
    Map<Integer, Message> highest = new HashMap<>();
    for (Message m : messages) {
      Message mark = highest.get(m.partition());
      if (m.kind() == Kind.WATERMARK && (mark == null || m.commitTs() >= mark.commitTs())) {
        highest.put(m.partition(), m);
      } else if (mark != null && m.commitTs() <= mark.commitTs()) {
        faults.add(Fault.BEHIND_WATERMARK, () -> m.describe() + " follows " + mark.describe());
      }
    }
  }

  private static String keyOf(Message m) {
    Map<String, @Nullable String> row = m.after() != null ? m.after() : m.before();
    return row == null ? "" : Objects.requireNonNullElse(row.get("id"), "");
  }
}
