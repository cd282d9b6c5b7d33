package io.tideline.mysql.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tideline.codec.CodecException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Finds the numbers of a JSON text that MySQL may read as a neighbouring double. Its JSON parser is
 * exact only up to 15 digits and a power of ten of 22, while its SQL parser always is.
 */
final class JsonDoubles {
  private static final int EXACT_DIGITS = 15;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private JsonDoubles() {}

  /** By path, in the order of the text. */
  static Map<String, Double> inexactIn(byte[] text) {
    if (!mayHaveAny(text)) {
      return Map.of();
    }
    Map<String, Double> found = new LinkedHashMap<>();
    try (JsonParser parser = JSON.createParser(new String(text, UTF_8))) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token.isNumeric() && isInexact(parser)) {
          found.put(pathOf(parser.getParsingContext()), parser.getDoubleValue());
        }
      }
    } catch (IOException e) {
      throw new CodecException("a JSON value cannot be read back");
    }
    return found;
  }

  private static boolean isInexact(JsonParser number) throws IOException {
    if (number.currentToken() == JsonToken.VALUE_NUMBER_INT) {
      return number.getBigIntegerValue().bitLength() > Long.SIZE;
    }
    return mayHaveAny(number.getText().getBytes(UTF_8));
  }

  /** Whether it has a long run of digits, or a digit before an exponent. */
  private static boolean mayHaveAny(byte[] text) {
    int digits = 0;
    for (byte next : text) {
      if (next >= '0' && next <= '9') {
        digits++;
      } else if (next == 'e' && digits > 0) {
        return true;
      } else if (next != '.') {
        digits = 0;
      }
      if (digits > EXACT_DIGITS) {
        return true;
      }
    }
    return false;
  }

  private static String pathOf(JsonStreamContext place) {
    if (place.inRoot()) {
      return "$";
    }
    return pathOf(place.getParent())
        + (place.inArray()
            ? "[" + place.getCurrentIndex() + "]"
            : "." + TextNode.valueOf(place.getCurrentName()));
  }
}
