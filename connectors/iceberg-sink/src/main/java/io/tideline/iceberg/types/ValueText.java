package io.tideline.iceberg.types;

import io.tideline.codec.text.TextBuffer;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import org.apache.iceberg.util.ByteBuffers;

/** One spelling for each value of a generic record. */
public final class ValueText {
  private ValueText() {}

  /** Distinct values of one type get distinct bytes. */
  public static void append(Object value, TextBuffer out) {
    if (value instanceof Long || value instanceof Integer) {
      out.appendSigned(((Number) value).longValue());
    } else if (value instanceof ByteBuffer buffer) {
      out.append(ByteBuffers.toByteArray(buffer));
    } else if (value instanceof byte[] bytes) {
      out.append(bytes);
    } else if (value instanceof BigDecimal number) {
      out.append(number.toPlainString());
    } else {
      out.append(value.toString());
    }
  }
}
