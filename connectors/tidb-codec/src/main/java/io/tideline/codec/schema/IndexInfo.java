package io.tideline.codec.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.CodecException;
import java.util.ArrayList;
import java.util.List;

/**
 * One index, in any state.
 *
 * @param unique whether no two rows share its values
 * @param partlyUnique the same, but only among the rows that meet the index's condition
 */
public record IndexInfo(
    long id,
    String name,
    List<ColumnInfo> columns,
    boolean primary,
    boolean unique,
    boolean partlyUnique,
    boolean isPublic) {

  /** An index without a WHERE condition. */
  public IndexInfo(
      long id,
      String name,
      List<ColumnInfo> columns,
      boolean primary,
      boolean unique,
      boolean isPublic) {
    this(id, name, columns, primary, unique, false, isPublic);
  }

  static IndexInfo parse(JsonNode index, List<ColumnInfo> tableColumns) {
    boolean isPublic = MetaJson.isPublic(index);
    List<ColumnInfo> columns = new ArrayList<>();
    // Only a public index is ever read; the offsets of others can be stale inside a job.
    if (isPublic) {
      for (JsonNode part : index.path("idx_cols")) {
        int offset = part.path("offset").asInt();
        if (offset < 0 || offset >= tableColumns.size()) {
          throw new CodecException("an index refers to a column that its table lacks");
        }
        columns.add(tableColumns.get(offset));
      }
    }
    boolean unique = index.path("is_unique").asBoolean();
    boolean partial = !MetaJson.indexCondition(index).isEmpty();
    return new IndexInfo(
        index.path("id").asLong(),
        index.path("idx_name").path("O").asText(""),
        List.copyOf(columns),
        index.path("is_primary").asBoolean(),
        unique && !partial,
        unique && partial,
        isPublic);
  }

  public boolean identifiesRows() {
    return !columns.isEmpty()
        && (primary || (unique && columns.stream().allMatch(c -> c.notNull() && !c.hidden())));
  }
}
