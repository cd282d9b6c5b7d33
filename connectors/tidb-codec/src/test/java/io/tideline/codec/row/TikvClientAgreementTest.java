package io.tideline.codec.row;

import static io.tideline.codec.Fixtures.KEY;
import static io.tideline.codec.Fixtures.PRIMARY;
import static io.tideline.codec.Fixtures.column;
import static io.tideline.codec.Fixtures.decode;
import static io.tideline.codec.Fixtures.json;
import static io.tideline.codec.Fixtures.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tikv.common.catalog.CatalogTransaction;
import org.tikv.common.codec.TableCodec;
import org.tikv.common.meta.TiTableInfo;
import org.tikv.shade.com.google.protobuf.ByteString;

/**
 * Rows written by tikv-client-java read the same there and here. It misreads unsigned numbers,
 * binary strings, zero and very old dates, and cannot write JSON, SET or decimals below one, so
 * those are left to the fixed vectors.
 */
class TikvClientAgreementTest {
  private final Random random = new Random(335);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void agreesOnRandomRows(boolean format2) throws IllegalAccessException {
    for (int round = 0; round < 500; round++) {
      int scale = random.nextInt(31);
      ObjectNode decimal = column(6, 246, 0, scale);
      decimal.withObject("type").put("Flen", 65);
      ObjectNode text = column(round % 2 == 0 ? 7 : 700, 15, 0);
      text.withObject("type").put("Flen", 16383);
      ObjectNode table =
          table(
                  column(1, 8, PRIMARY),
                  column(2, 1, 0),
                  column(3, 8, 0),
                  column(4, 4, 0),
                  column(5, 5, 0),
                  decimal,
                  text,
                  column(8, 10, 0),
                  column(9, 12, 0, 6),
                  column(10, 11, 0, 6),
                  column(11, 247, 0))
              .put("pk_is_handle", true);
      TiTableInfo theirTable =
          CatalogTransaction.parseFromJson(ByteString.copyFrom(json(table)), TiTableInfo.class);
      Object[] written = values(scale);
      byte[] value = TableCodec.encodeRow(theirTable.getColumns(), written.clone(), true, format2);

      Object[] theirs = TableCodec.decodeObjects(value, 1L, theirTable);
      List<String> ours = decode(table, KEY, value);

      assertThat(ours).hasSameSizeAs(theirs);
      for (int i = 0; i < theirs.length; i++) {
        Object read = parse(i, ours.get(i));
        assertThat(read).as("round %d, column %d", round, i).isEqualTo(written[i]);
        if (!isMisreadThere(written[i], format2)) {
          assertThat(read).as("round %d, column %d", round, i).isEqualTo(comparable(i, theirs[i]));
        }
      }
    }
  }

  /** It overflows on short decimals, and adds a second to fractional times before 1970. */
  private static boolean isMisreadThere(Object value, boolean format2) {
    return (format2 && value instanceof BigDecimal decimal && decimal.precision() < 19)
        || (value instanceof Timestamp time && time.toLocalDateTime().getYear() < 1970);
  }

  private static Object comparable(int column, Object theirs) {
    if (column == 3 && theirs instanceof Double widened) {
      return widened.floatValue();
    }
    return column == 10 && theirs != null
        ? List.of("a", "b", "c").indexOf((String) theirs) + 1
        : theirs;
  }

  private Object[] values(int scale) {
    BigInteger digits = BigInteger.TEN.pow(scale).add(new BigInteger(random.nextInt(200), random));
    LocalDate day = LocalDate.ofEpochDay(random.nextInt(-20_000, 2_900_000));
    LocalTime time = LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000);
    int[] letters = random.ints(random.nextInt(40), 0x20, 0xd000).toArray();
    Object[] values = {
      1L,
      random.nextLong(-128, 128),
      random.nextLong() >> random.nextInt(64),
      (float) (random.nextGaussian() * Math.pow(10, random.nextInt(-30, 30))),
      random.nextGaussian() * Math.pow(10, random.nextInt(-300, 300)),
      new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale),
      new String(letters, 0, letters.length),
      Date.valueOf(day),
      Timestamp.valueOf(day.atTime(time)),
      random.nextLong(-3_020_399_000_000L, 3_020_399_000_000L) * 1000,
      random.nextInt(1, 4)
    };
    values[random.nextInt(1, values.length)] = null;
    return values;
  }

  private static Object parse(int column, String text) {
    if (text.equals("NULL")) {
      return null;
    }
    return switch (column) {
      case 3 -> Float.valueOf(text);
      case 4 -> Double.valueOf(text);
      case 5 -> new BigDecimal(text);
      case 6 -> text;
      case 7 -> Date.valueOf(text);
      case 8 -> Timestamp.valueOf(LocalDateTime.parse(text.replace(' ', 'T')));
      case 9 ->
          Duration.parse(text.replaceFirst("(-?)(\\d+):(\\d+):(.*)", "$1PT$2H$3M$4S")).toNanos();
      case 10 -> Integer.valueOf(text);
      default -> Long.valueOf(text);
    };
  }
}
