package io.tideline.tikv.pd;

import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;

/** GC has passed a position. TiKV would serve it anyway, with rows missing. */
public final class BehindGcException extends TikvException.Permanent {
  private static final long serialVersionUID = 1L;

  public BehindGcException(long position, long safePoint) {
    super(
        "Position %s is behind TiDB's GC safe point %s, so changes after it may be gone."
            .formatted(Tso.describe(position), Tso.describe(safePoint)));
  }
}
