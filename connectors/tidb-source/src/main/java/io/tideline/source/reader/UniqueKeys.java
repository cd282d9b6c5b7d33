package io.tideline.source.reader;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.row.UniqueColumns;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.Failures;
import org.jspecify.annotations.Nullable;

/**
 * A table's unique columns, parsed on first use, so that an idle table costs no parsing.
 * Thread-safe.
 */
final class UniqueKeys {
  private final TableDefinition definition;
  private volatile @Nullable UniqueColumns parsed;

  UniqueKeys(TableDefinition definition) {
    this.definition = definition;
  }

  UniqueColumns columns() {
    UniqueColumns columns = parsed;
    if (columns == null) {
      try {
        columns = new UniqueColumns(TableInfo.parse(definition.json()));
      } catch (CodecException e) {
        throw Failures.forFlink(e);
      }
      parsed = columns;
    }
    return columns;
  }
}
