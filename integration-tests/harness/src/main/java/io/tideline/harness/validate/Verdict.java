package io.tideline.harness.validate;

import java.util.List;

/**
 * The outcome of {@link Validators#check}. Only {@link #ok} covers every kind of fault.
 *
 * @param committed row changes in the ledger, within the scope
 * @param delivered row messages up to the scope's end, right or wrong
 * @param missing rows and DDL that did not arrive, or arrived altered
 * @param duplicated surplus copies of rows and DDL
 * @param outOfOrder faults of order, partition and watermark
 * @param problems the first few faults of each kind in detail
 */
public record Verdict(
    long committed,
    long delivered,
    long missing,
    long duplicated,
    long outOfOrder,
    List<String> problems) {

  public boolean ok() {
    return problems.isEmpty();
  }

  public String summary() {
    return "committed=%s delivered=%s missing=%s duplicated=%s out-of-order=%s"
        .formatted(committed, delivered, missing, duplicated, outOfOrder);
  }
}
