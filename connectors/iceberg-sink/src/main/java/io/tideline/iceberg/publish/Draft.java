package io.tideline.iceberg.publish;

import java.util.function.UnaryOperator;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * A table as it would be with some changes to its metadata. A snapshot that is committed through it
 * takes those changes along, in the same swap of metadata. When Iceberg retries the commit after a
 * conflict, the changes are made anew, and so may refuse what they find.
 */
final class Draft implements TableOperations {
  private final TableOperations real;
  private final UnaryOperator<TableMetadata> changes;
  private TableMetadata base;
  private TableMetadata changed;
  private boolean committed;

  Draft(TableOperations real, UnaryOperator<TableMetadata> changes) {
    this.real = real;
    this.changes = changes;
    base = real.current();
    changed = changes.apply(base);
  }

  Table table(String name) {
    return new BaseTable(this, name, report -> {});
  }

  /** Commits the changes without a snapshot. */
  void commit() {
    commit(changed, changed);
  }

  @Override
  public TableMetadata current() {
    return changed;
  }

  @Override
  public TableMetadata refresh() {
    if (!committed) {
      base = real.refresh();
      changed = changes.apply(base);
    }
    return changed;
  }

  @Override
  public void commit(TableMetadata from, TableMetadata to) {
    real.commit(base, to);
    committed = true;
    changed = to;
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public EncryptionManager encryption() {
    return real.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return real.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return real.locationProvider();
  }

  @Override
  public long newSnapshotId() {
    return real.newSnapshotId();
  }

  @Override
  public boolean requireStrictCleanup() {
    return real.requireStrictCleanup();
  }
}
