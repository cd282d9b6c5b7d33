package io.tideline.iceberg.publish;

import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;

/**
 * Iceberg refuses a schema in which a column has the name of a partition field, in any of the
 * table's specs, while that field's own column is still there.
 */
final class PartitionNames {
  private PartitionNames() {}

  /** The fields whose names other columns have in a schema, which may number its columns anew. */
  static Stream<PartitionField> takenIn(Schema schema, TableMetadata table) {
    return table.specs().stream()
        .flatMap(spec -> spec.fields().stream())
        .filter(
            field ->
                schema.findField(field.name()) != null
                    && !field.name().equals(table.schema().findColumnName(field.sourceId())));
  }
}
