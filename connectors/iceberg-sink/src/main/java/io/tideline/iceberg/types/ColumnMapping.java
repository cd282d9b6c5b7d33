package io.tideline.iceberg.types;

import io.tideline.codec.CodecException;
import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.text.TextBuffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The Iceberg type of a TiDB type, and how a value gets there.
 *
 * @param type for a list, its element has a provisional field id
 */
public record ColumnMapping(Type type, Reader reader) {
  private static final int MOST_DIGITS = 38;
  private static final BigDecimal TWO_TO_THE_64 = new BigDecimal(BigInteger.ONE.shiftLeft(64));

  /** Gives a value that is not NULL, as Iceberg's generic records hold it. */
  public interface Reader {
    Object read(Row row, int place, TextBuffer scratch);
  }

  private static final ColumnMapping INT =
      new ColumnMapping(Types.IntegerType.get(), (row, place, scratch) -> (int) row.getLong(place));
  private static final ColumnMapping LONG =
      new ColumnMapping(Types.LongType.get(), (row, place, scratch) -> row.getLong(place));
  private static final ColumnMapping UNSIGNED_LONG =
      new ColumnMapping(
          Types.DecimalType.of(20, 0), (row, place, scratch) -> unsigned(row.getLong(place)));
  private static final ColumnMapping FLOAT =
      new ColumnMapping(
          Types.FloatType.get(), (row, place, scratch) -> (float) row.getDouble(place));
  private static final ColumnMapping DOUBLE =
      new ColumnMapping(Types.DoubleType.get(), (row, place, scratch) -> row.getDouble(place));
  private static final ColumnMapping DATE =
      new ColumnMapping(Types.DateType.get(), (row, place, scratch) -> Dates.date(row, place));
  private static final ColumnMapping DATETIME =
      new ColumnMapping(
          Types.TimestampType.withoutZone(), (row, place, scratch) -> Dates.dateTime(row, place));
  private static final ColumnMapping TIMESTAMP =
      new ColumnMapping(
          Types.TimestampType.withZone(),
          (row, place, scratch) -> Dates.dateTime(row, place).atOffset(ZoneOffset.UTC));

  /** Iceberg's time type ends at 24 hours, and TiDB's runs from -838 to 838. */
  private static final ColumnMapping TIME =
      new ColumnMapping(Types.LongType.get(), (row, place, scratch) -> row.getLong(place) / 1000);

  private static final ColumnMapping TEXT =
      string(
          (row, place, scratch) ->
              Texts.of(row.array(place), row.offset(place), row.length(place)));
  private static final ColumnMapping BINARY =
      new ColumnMapping(
          Types.BinaryType.get(),
          (row, place, scratch) ->
              ByteBuffer.wrap(
                  Arrays.copyOfRange(
                      row.array(place), row.offset(place), row.offset(place) + row.length(place))));
  private static final ColumnMapping SPELLED = string(ColumnMapping::text);
  private static final ColumnMapping VECTOR =
      new ColumnMapping(
          Types.ListType.ofRequired(0, Types.FloatType.get()),
          (row, place, scratch) -> floats(text(row, place, scratch)));

  /**
   * @throws CodecException for a type that TiDB 8.5 does not have
   */
  public static ColumnMapping of(ColumnType type) {
    return switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, YEAR -> INT;
      case INT -> type.unsigned() ? LONG : INT;
      case BIGINT -> type.unsigned() ? UNSIGNED_LONG : LONG;
      case BIT -> type.length() == Long.SIZE ? UNSIGNED_LONG : LONG;
      case FLOAT -> FLOAT;
      case DOUBLE -> DOUBLE;
      case DECIMAL -> decimal(type.length() < 1 ? 10 : type.length(), Math.max(0, type.scale()));
      case DATE -> DATE;
      case DATETIME -> DATETIME;
      case TIMESTAMP -> TIMESTAMP;
      case TIME -> TIME;
      case CHAR, VARCHAR, VAR_STRING, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT ->
          type.isBinaryString() ? BINARY : TEXT;
      case ENUM -> string((row, place, scratch) -> label(type.elements(), row.getLong(place)));
      case SET -> string((row, place, scratch) -> labels(type.elements(), row.getLong(place)));
      case JSON -> SPELLED;
      case VECTOR -> VECTOR;
      case UNKNOWN -> throw new CodecException("a column has a type that TiDB 8.5 does not have");
    };
  }

  private static ColumnMapping string(Reader reader) {
    return new ColumnMapping(Types.StringType.get(), reader);
  }

  /** A stored value can have fewer fraction digits than its column. */
  private static ColumnMapping decimal(int precision, int scale) {
    return precision > MOST_DIGITS
        ? string(
            (row, place, scratch) ->
                new BigDecimal(text(row, place, scratch)).setScale(scale).toPlainString())
        : new ColumnMapping(
            Types.DecimalType.of(precision, scale),
            (row, place, scratch) -> new BigDecimal(text(row, place, scratch)).setScale(scale));
  }

  private static String text(Row row, int place, TextBuffer scratch) {
    scratch.clear();
    row.appendText(place, scratch);
    return Texts.of(scratch.array(), 0, scratch.length());
  }

  private static BigDecimal unsigned(long bits) {
    return bits >= 0 ? BigDecimal.valueOf(bits) : BigDecimal.valueOf(bits).add(TWO_TO_THE_64);
  }

  private static String label(List<String> labels, long position) {
    return position < 1 || position > labels.size() ? "" : labels.get((int) position - 1);
  }

  private static String labels(List<String> labels, long mask) {
    StringJoiner chosen = new StringJoiner(",");
    for (int i = 0; i < labels.size(); i++) {
      if (((mask >>> i) & 1) != 0) {
        chosen.add(labels.get(i));
      }
    }
    return chosen.toString();
  }

  private static List<Float> floats(String vector) {
    return vector.equals("[]")
        ? List.of()
        : Stream.of(vector.substring(1, vector.length() - 1).split(",", -1))
            .map(Float::valueOf)
            .toList();
  }
}
