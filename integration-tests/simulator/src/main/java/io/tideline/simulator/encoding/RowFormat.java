package io.tideline.simulator.encoding;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The forms of a row's value. */
public enum RowFormat {
  V1,
  V2,
  /** With the trailer of {@code tidb_enable_row_level_checksum}, version 2. */
  V2_WITH_CHECKSUM;

  /** Encodes values by column id; null is an explicit NULL. */
  public ByteString encode(Map<Long, @Nullable Datum> columns, ByteString handle) {
    return switch (this) {
      case V1 -> pairs(columns);
      case V2 -> indexed(columns, 0).build();
      case V2_WITH_CHECKSUM -> {
        Bytes row = indexed(columns, 2).u8(2);
        CRC32 crc = new CRC32();
        crc.update(row.build().concat(handle).toByteArray());
        yield row.littleEndian(crc.getValue(), 4).build();
      }
    };
  }

  private static ByteString pairs(Map<Long, @Nullable Datum> columns) {
    Bytes out = new Bytes();
    for (long id : columns.keySet()) {
      Datum datum = columns.get(id);
      out.u8(0x08).varint(id);
      if (datum == null) {
        out.u8(0);
      } else {
        out.add(datum.inRowV1());
      }
    }
    return (columns.isEmpty() ? out.u8(0) : out).build();
  }

  private static Bytes indexed(Map<Long, @Nullable Datum> columns, int flags) {
    List<Long> present = new ArrayList<>();
    List<Long> nulls = new ArrayList<>();
    List<Integer> ends = new ArrayList<>();
    Bytes data = new Bytes();
    for (long id : new TreeSet<>(columns.keySet())) {
      Datum datum = columns.get(id);
      if (datum == null) {
        nulls.add(id);
      } else {
        present.add(id);
        ends.add(data.add(datum.inRowV2()).size());
      }
    }
    boolean large = data.size() > 0xffff || columns.keySet().stream().anyMatch(id -> id > 0xff);
    Bytes out = new Bytes().u8(0x80).u8(flags | (large ? 1 : 0));
    out.littleEndian(present.size(), 2).littleEndian(nulls.size(), 2);
    present.forEach(id -> out.littleEndian(id, large ? 4 : 1));
    nulls.forEach(id -> out.littleEndian(id, large ? 4 : 1));
    ends.forEach(end -> out.littleEndian(end, large ? 4 : 2));
    return out.add(data.build());
  }
}
