package io.tideline.formats.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;

/** Spells the values of an ENUM or SET column. */
public final class Labels {
  private final boolean set;
  private final byte[][] labels;

  public Labels(ColumnType type) {
    set = type.sqlType() == SqlType.SET;
    labels = type.elements().stream().map(label -> label.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  /** The labels as schemas list them. */
  public static String allowed(ColumnType type) {
    return type.elements().stream().map(label -> label.replace(",", "\\,")).collect(joining(","));
  }

  /** An ENUM's position 0 is the empty text. */
  public void append(long number, TextBuffer out) {
    if (!set) {
      if (number > 0 && number <= labels.length) {
        out.append(labels[(int) number - 1]);
      }
      return;
    }
    boolean first = true;
    for (int i = 0; i < labels.length; i++) {
      if (((number >>> i) & 1) != 0) {
        if (!first) {
          out.appendByte(',');
        }
        out.append(labels[i]);
        first = false;
      }
    }
  }
}
