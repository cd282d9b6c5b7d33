package io.tideline.source.split;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.RecordKeys;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.Region;
import java.util.ArrayList;
import java.util.List;

/** Where a table's rows lie in TiKV. */
public final class TableRanges {
  private static final int REGIONS_PER_CALL = 1024;

  private TableRanges() {}

  public static KeyRange rowsOf(long physicalId) {
    return KeyRange.of(RecordKeys.start(physicalId), RecordKeys.end(physicalId));
  }

  /** Cuts the rows along their regions, or leaves a range whole where PD knows none. Blocks. */
  public static List<KeyRange> byRegion(TableDefinition table, PdClient pd) {
    List<KeyRange> ranges = new ArrayList<>();
    for (long physicalId : table.physicalIds()) {
      KeyRange rest = rowsOf(physicalId);
      while (!rest.isEmpty()) {
        List<KeyRange> known =
            pd.regions(rest, REGIONS_PER_CALL).stream().map(Region::range).toList();
        for (KeyRange region : known.isEmpty() ? List.of(rest) : known) {
          KeyRange covered = rest.intersect(region);
          ranges.add(covered);
          rest = rest.from(covered.end());
        }
      }
    }
    return ranges;
  }
}
