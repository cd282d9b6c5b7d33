package io.tideline.demo.soak;

import io.tideline.harness.destination.Cut;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The kinds of fault. */
enum Fault {
  SPLIT,
  MERGE,
  LEADER_MOVE,
  /** Bursts of the simulator's own random faults. */
  REGION_TROUBLE,
  BROKEN_STREAMS,
  STORE_DOWN,
  STORE_RESTART,
  BUSY_STORES,
  PD_ELECTION,
  PD_OUTAGE,
  SILENT_REGION,
  DEAD_WRITER,
  LONG_TRANSACTION,
  BACKLOG,
  /** One transaction that is larger than a TaskManager's heap. */
  HUGE_TRANSACTION,
  FULL_DISK,
  TASK_FAILURE,
  CHECKPOINT_FAILURE,
  SAVEPOINT,
  PAUSE,
  CANCEL,
  DESTINATION_DOWN,
  KILL,
  KILL_JOB_MANAGER,
  CONNECTIONS_CUT(Cut.NOW),
  COMMIT_LOST(Cut.COMMIT_LOST),
  COMMIT_LATE(Cut.COMMIT_LATE),
  COMMIT_UNANSWERED(Cut.COMMIT_UNANSWERED),
  DDL_UNANSWERED(Cut.DDL_UNANSWERED);

  /** A huge transaction takes longer than all other faults together. */
  private static final int SEEDS_PER_HUGE_TRANSACTION = 5;

  /** They strike the feed at one instant, so each further one tries another interleaving. */
  private static final List<Fault> REPEATED =
      List.of(TASK_FAILURE, TASK_FAILURE, CANCEL, REGION_TROUBLE);

  /** Null unless it breaks connections to the destination. */
  final @Nullable Cut cut;

  Fault() {
    this(null);
  }

  Fault(@Nullable Cut cut) {
    this.cut = cut;
  }

  /** Deals from shuffled decks, so that a plan of one deck's length has each of its kinds. */
  static List<Fault> plan(long seed, int length, boolean kill, Set<Cut> cuts) {
    List<Fault> deck = new ArrayList<>(List.of(values()));
    deck.removeIf(fault -> fault.cut != null && !cuts.contains(fault.cut));
    deck.addAll(REPEATED);
    deck.remove(kill ? TASK_FAILURE : KILL);
    deck.removeIf(fault -> fault == KILL_JOB_MANAGER && !kill);
    deck.removeIf(fault -> fault == FULL_DISK && !FullDisk.isPossible());
    deck.removeIf(fault -> fault == HUGE_TRANSACTION && !hasHugeTransaction(seed));
    Random random = random(seed, "plan");
    List<Fault> plan = new ArrayList<>();
    while (plan.size() < length) {
      Collections.shuffle(deck, random);
      plan.addAll(deck);
      // The judge holds each one in memory.
      deck.remove(HUGE_TRANSACTION);
    }
    return List.copyOf(plan.subList(0, length));
  }

  /** The faults that need the bank's archive give way to more failures of the job. */
  static List<Fault> withoutArchive(List<Fault> plan) {
    return plan.stream()
        .map(fault -> List.of(BACKLOG, HUGE_TRANSACTION, FULL_DISK).contains(fault) ? PAUSE : fault)
        .toList();
  }

  static boolean hasHugeTransaction(long seed) {
    return seed % SEEDS_PER_HUGE_TRANSACTION == 0;
  }

  /** One for each purpose, so that no thread's timing changes another's draws. */
  static Random random(long seed, String purpose) {
    // Neighbouring seeds would give Random nearly the same first draw.
    return new Random(seed * 0x9E3779B97F4A7C15L + purpose.hashCode());
  }

  /** An outage has the destination's name, as in {@code kafka-down}. */
  String label(String destination) {
    return name().replace("DESTINATION", destination).toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
