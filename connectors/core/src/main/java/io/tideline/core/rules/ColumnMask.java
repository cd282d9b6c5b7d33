package io.tideline.core.rules;

import io.tideline.codec.filter.ColumnFilter;
import io.tideline.codec.filter.TableFilter;
import java.io.Serializable;

/** One entry of {@code sink.column-masks}. */
public record ColumnMask(TableFilter matcher, ColumnFilter columns, Mask mask)
    implements Serializable {}
