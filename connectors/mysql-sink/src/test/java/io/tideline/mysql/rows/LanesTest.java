package io.tideline.mysql.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.TableInfo;
import io.tideline.state.RawRow;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The target stores a position for each lane, so these numbers are part of its stored format. */
class LanesTest {
  private static final String ID = column(1, "id", 8, "binary");

  @Test
  void aClusteredRowGoesByItsHandle() {
    Lanes lanes = lanes(true, column(2, "code", 15, "utf8mb4_bin"), "");

    assertThat(LongStream.rangeClosed(1, 6).mapToObj(id -> lanes.of(row(id, "a"))))
        .containsExactly(5, 15, 9, 10, 12, 6);
  }

  @Test
  void aRowWithOneBinaryKeyGoesByItsValueWithoutTrailingSpaces() {
    Lanes lanes = lanes(false, column(2, "code", 15, "utf8mb4_bin"), unique(-1));

    assertThat(Stream.of("a", "a  ", "A", "b").map(code -> lanes.of(row(code.length(), code))))
        .containsExactly(3, 3, 11, 9);
  }

  @Test
  void rowsThatAnIndexCouldFindEqualShareALane() {
    for (Lanes lanes :
        List.of(
            lanes(false, column(2, "code", 15, "utf8mb4_general_ci"), unique(-1)),
            lanes(false, column(2, "code", 15, "utf8mb4_bin"), unique(1)),
            lanes(true, column(2, "code", 15, "utf8mb4_bin"), unique(-1)),
            lanes(false, column(2, "code", 15, "utf8mb4_bin"), ""))) {
      assertThat(Stream.of(row(1, "a"), row(2, "A"), row(3, "á"), row(4, "ab")).map(lanes::of))
          .containsOnly(0);
    }
  }

  private static Lanes lanes(boolean clustered, String column, String index) {
    String id = clustered ? ID.replace("\"Flag\":1", "\"Flag\":3") : ID;
    byte[] json =
        "{\"id\":9,\"name\":\"t\",\"state\":5,\"pk_is_handle\":%b,\"cols\":[%s,%s],\"index_info\":[%s]}"
            .formatted(clustered, id, column, index)
            .getBytes(UTF_8);
    return new Lanes(TableInfo.parse(json), MetaJson.parse(json, "a table"));
  }

  private static String column(int id, String name, int type, String collation) {
    return "{\"id\":%d,\"name\":\"%s\",\"offset\":%d,\"state\":5,\"type\":{\"Tp\":%d,\"Flag\":1,\"Charset\":\"%s\",\"Collate\":\"%s\"}}"
        .formatted(id, name, id - 1, type, collation.replaceFirst("_.*", ""), collation);
  }

  private static String unique(int prefix) {
    return "{\"id\":1,\"state\":5,\"is_unique\":true,\"idx_cols\":[{\"offset\":1,\"length\":%d}]}"
        .formatted(prefix);
  }

  /** In row format 2. */
  private static RawRow row(long handle, String code) {
    byte[] key =
        ByteBuffer.allocate(19)
            .put((byte) 't')
            .putLong(9 ^ Long.MIN_VALUE)
            .put("_r".getBytes(UTF_8))
            .putLong(handle ^ Long.MIN_VALUE)
            .array();
    byte[] text = code.getBytes(UTF_8);
    byte[] value =
        ByteBuffer.allocate(13 + text.length)
            .put(
                new byte[] {
                  (byte) 128, 0, 2, 0, 0, 0, 1, 2, 1, 0, (byte) (1 + text.length), 0, (byte) handle
                })
            .put(text)
            .array();
    return RawRow.of(2, 1, key, value, null);
  }
}
