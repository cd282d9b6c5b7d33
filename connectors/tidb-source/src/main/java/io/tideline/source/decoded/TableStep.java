package io.tideline.source.decoded;

import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.core.Failures;
import io.tideline.tikv.Tso;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * What one commit of a DDL did to one name.
 *
 * @param before null if the name had no table, or is new to the feed
 * @param after null if it has none from here on
 */
@Internal
public record TableStep(
    @Nullable TableVersion before, @Nullable TableVersion after, SchemaChange change) {

  /** Whether the name's rows are now others, which follow as a snapshot. */
  public boolean replacesRows() {
    return change.bringsRows();
  }

  public boolean truncatesTable() {
    return is(DdlType.TRUNCATE_TABLE);
  }

  public boolean emptiesPartition() {
    return is(DdlType.DROP_PARTITION) || is(DdlType.TRUNCATE_PARTITION);
  }

  /** What a column has become, under whichever name; null if it is dropped. */
  public @Nullable ColumnInfo successorOf(ColumnInfo column) {
    long twinId = Objects.requireNonNull(before).info().twinOf(column).orElse(column).id();
    return Objects.requireNonNull(after).info().rowColumns().stream()
        .filter(next -> next.id() == column.id() || next.id() == twinId)
        .findFirst()
        .orElse(null);
  }

  /** Ends the job, since a restart would meet the same statement. */
  public RuntimeException refuse(String what, String wayForward) {
    return Failures.permanent(
        "Table %s cannot be followed past %s: %s. %s"
            .formatted(
                before != null ? before : after,
                Tso.describe(change.commitTs()),
                what,
                wayForward));
  }

  private boolean is(DdlType type) {
    return change.ddl() != null && change.ddl().type() == type;
  }
}
