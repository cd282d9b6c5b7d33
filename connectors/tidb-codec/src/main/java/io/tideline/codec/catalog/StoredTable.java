package io.tideline.codec.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.TableInfo;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * What the catalog keeps of a table. The parsed columns are left out to keep it small.
 *
 * @param exists false until its first public version
 * @param lostKey whether its last usable key went while it was captured, which it therefore stays
 */
record StoredTable(
    Deflated packedJson,
    String name,
    List<Long> physicalIds,
    boolean holdsRows,
    boolean isView,
    boolean hasUsableKey,
    boolean isPublic,
    boolean exists,
    boolean lostKey) {
  static StoredTable of(byte[] json, TableInfo info, boolean exists, boolean lostKey) {
    return new StoredTable(
        new Deflated(json),
        info.name(),
        info.physicalIds(),
        info.holdsRows(),
        !info.holdsRows() && MetaJson.parse(json, "a table definition").hasNonNull("view"),
        info.hasUsableKey(),
        info.isPublic(),
        exists,
        lostKey);
  }

  byte[] json() {
    return packedJson.original();
  }

  TableSelection.Verdict verdict(String database, TableSelection selection) {
    return selection.judge(database, name, holdsRows, hasUsableKey || lostKey);
  }

  /** Whether the feed sends its DDL: a captured table, or a view that is matched. */
  boolean isAnnounced(String database, TableSelection selection) {
    return verdict(database, selection) == TableSelection.Verdict.CAPTURED
        || (isView && selection.filter().matches(database, name));
  }

  StoredTable with(JsonNode json) {
    return new StoredTable(
        new Deflated(json.toString().getBytes(StandardCharsets.UTF_8)),
        MetaJson.name(json, "name"),
        physicalIds,
        holdsRows,
        isView,
        hasUsableKey,
        isPublic,
        exists,
        lostKey);
  }
}
