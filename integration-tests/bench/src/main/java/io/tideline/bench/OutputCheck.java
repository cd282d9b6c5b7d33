package io.tideline.bench;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tideline.bench.feed.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds a topic's canal-json messages against what the feed has served, one at a time. */
final class OutputCheck {
  /**
   * @param withoutOldRow updates that do not say what they replace
   */
  record Faults(long missing, long duplicated, long wrong, long outOfOrder, long withoutOldRow) {
    static final Faults NONE = new Faults(0, 0, 0, 0, 0);

    Faults plus(Faults other) {
      return new Faults(
          missing + other.missing,
          duplicated + other.duplicated,
          wrong + other.wrong,
          outOfOrder + other.outOfOrder,
          withoutOldRow + other.withoutOldRow);
    }

    String text() {
      return equals(NONE)
          ? "exact"
          : "missing=%d duplicated=%d wrong=%d out-of-order=%d without-old-row=%d"
              .formatted(missing, duplicated, wrong, outOfOrder, withoutOldRow);
    }
  }

  private static final JsonFactory JSON = new JsonFactory();

  private final Rows rows;
  private final @Nullable IntToLongFunction commitTs;
  private final List<BitSet> seen = Stream.generate(BitSet::new).limit(Rows.REGIONS).toList();
  private long duplicated;
  private long wrong;
  private long outOfOrder;
  private long withoutOldRow;
  private final Shape shape;

  /** By partition, and by region too if the table is cut. */
  private final long[] lastTs;

  private int lane;

  /**
   * @param commitTs by a row's number; null for a snapshot, which has inserts in any order
   */
  OutputCheck(Rows rows, @Nullable IntToLongFunction commitTs) {
    this(rows, commitTs, Shape.PLAIN);
  }

  OutputCheck(Rows rows, @Nullable IntToLongFunction commitTs, Shape shape) {
    this.shape = shape;
    lastTs = new long[shape.partitions() * Rows.REGIONS];
    this.rows = rows;
    this.commitTs = commitTs;
  }

  /** Returns the row's commit ts, or zero if it has none. */
  long accept(int partition, byte[] message) {
    lane = partition * Rows.REGIONS;
    String type = "";
    List<String> data = List.of();
    List<String> old = List.of();
    try (JsonParser in = JSON.createParser(message)) {
      in.nextToken();
      for (String field = in.nextFieldName(); field != null; field = in.nextFieldName()) {
        in.nextToken();
        switch (field) {
          case "type" -> type = in.getText();
          case "data" -> data = values(in);
          case "old" -> old = values(in);
          default -> in.skipChildren();
        }
      }
      return judge(type, data, old);
    } catch (IOException | NumberFormatException | IndexOutOfBoundsException e) {
      wrong++;
      return 0;
    }
  }

  Faults faults(int rowsPerRegion) {
    long found = seen.stream().mapToLong(one -> one.get(0, rowsPerRegion).cardinality()).sum();
    long invented = seen.stream().mapToLong(BitSet::cardinality).sum() - found;
    return new Faults(
        (long) rowsPerRegion * Rows.REGIONS - found,
        duplicated,
        wrong + invented,
        outOfOrder,
        withoutOldRow);
  }

  /** Takes a CSV line that has the new row only, and no comma inside a value. */
  void acceptCsv(String line) {
    List<String> fields = List.of(line.replace("\"", "").split(",", -1));
    try {
      List<String> data = fields.subList(3, fields.size());
      int number = note(data);
      wrong +=
          fields.get(0).equals(rows.before(number) == null ? "I" : "U")
                  && shows(data, rows.after(number))
              ? 0
              : 1;
      follow(number);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      wrong++;
    }
  }

  /** Takes a row of a table, where neither order nor history shows. */
  void acceptRow(List<String> data) {
    wrong += shows(data, rows.after(note(data))) ? 0 : 1;
  }

  private long judge(String type, List<String> data, List<String> old) {
    int number = note(data);
    Rows.Image before = commitTs == null ? null : rows.before(number);
    boolean rightKind =
        old.isEmpty()
            ? type.equals("INSERT")
            : type.equals("UPDATE") && old.get(0).equals(data.get(0)) && shows(old, before);
    wrong += rightKind && shows(data, rows.after(number)) ? 0 : 1;
    withoutOldRow += before != null && old.isEmpty() ? 1 : 0;
    return follow(number);
  }

  /** Counts a row as seen, and returns its number. */
  private int note(List<String> data) {
    long id = Long.parseLong(data.get(0));
    int number = shape.layout().numberOf(id);
    lane += shape.ranges() ? (int) (id / Rows.IDS_PER_REGION) : 0;
    BitSet region = seen.get((int) (id / Rows.IDS_PER_REGION));
    duplicated += region.get(number) ? 1 : 0;
    region.set(number);
    return number;
  }

  private long follow(int number) {
    long ts = commitTs == null ? 0 : commitTs.applyAsLong(number);
    outOfOrder += ts < lastTs[lane] ? 1 : 0;
    lastTs[lane] = ts;
    return ts;
  }

  private static boolean shows(List<String> values, Rows.@Nullable Image image) {
    return image != null && values.subList(1, values.size()).equals(image.texts());
  }

  /** Of an array that holds one row, or of null. */
  private static List<String> values(JsonParser in) throws IOException {
    List<String> values = new ArrayList<>();
    if (in.currentToken() == JsonToken.START_ARRAY) {
      while (in.nextToken() != JsonToken.END_ARRAY) {
        if (in.currentToken().isScalarValue()) {
          values.add(in.getText());
        }
      }
    }
    return values;
  }
}
