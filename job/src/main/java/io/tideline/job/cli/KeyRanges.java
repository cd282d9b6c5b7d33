package io.tideline.job.cli;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.Handles;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableKeys;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns ranges of a table's primary key, as people write them, into ranges of its rows in TiKV. */
record KeyRanges(ColumnInfo key) {
  /** Null unless one integer column clusters the table. */
  static @Nullable KeyRanges of(TableDefinition table) {
    ColumnInfo key = TableKeys.integerHandle(TableInfo.parse(table.json()));
    return key == null ? null : new KeyRanges(key);
  }

  /** Both ends are included, and null is no limit. Empty if no key lies between them. */
  List<Handles> between(@Nullable BigInteger from, @Nullable BigInteger to) {
    BigInteger wrap = BigInteger.ONE.shiftLeft(Long.SIZE - 1);
    BigInteger least = key.type().unsigned() ? BigInteger.ZERO : wrap.negate();
    BigInteger most = least.add(wrap.shiftLeft(1)).subtract(BigInteger.ONE);
    BigInteger first = from == null ? least : from.max(least);
    BigInteger last = to == null ? most : to.min(most);
    if (first.compareTo(last) > 0) {
      return List.of();
    }
    // TiKV orders the upper half of an unsigned key below the lower.
    return first.longValue() <= last.longValue()
        ? List.of(new Handles(first.longValue(), last.longValue()))
        : List.of(
            new Handles(first.longValue(), Long.MAX_VALUE),
            new Handles(Long.MIN_VALUE, last.longValue()));
  }
}
