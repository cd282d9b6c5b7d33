package io.tideline.e2e.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** The values and the checksum of a row in the simple protocol, read with the row's schema. */
final class SimpleValues {
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

  private SimpleValues() {}

  /** A Float, a Double, or text: bytes in ISO-8859-1, and a TIMESTAMP in UTC. */
  static Object of(JsonNode column, JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      return null;
    }
    return switch (typeOf(column)) {
      case "float" -> Float.valueOf(value.asText());
      case "double" -> Double.valueOf(value.asText());
      case "timestamp" -> inUtc(value.get("value").asText(), value.get("location").asText());
      default ->
          isBinary(column)
              ? new String(Base64.getDecoder().decode(value.textValue()), ISO_8859_1)
              : value.asText();
    };
  }

  static long checksum(JsonNode schema, Map<String, Object> row) {
    CRC32 crc = new CRC32();
    for (JsonNode column : schema.get("columns")) {
      Object value = row.get(column.get("name").asText());
      if (value instanceof Number number) {
        crc.update(littleEndian(Double.doubleToLongBits(number.doubleValue()), 8));
      } else if (value instanceof String text
          && typeOf(column).matches(".*int|year|bit|enum|set")) {
        crc.update(littleEndian(new BigInteger(text).longValue(), 8));
      } else if (value instanceof String text && typeOf(column).equals("vector")) {
        List<String> parts =
            Stream.of(text.split("[\\[,\\]]", -1)).filter(part -> !part.isEmpty()).toList();
        crc.update(littleEndian(parts.size(), 4));
        parts.forEach(
            part -> crc.update(littleEndian(Float.floatToIntBits(Float.parseFloat(part)), 4)));
      } else if (value instanceof String text) {
        byte[] bytes = text.getBytes(isBinary(column) ? ISO_8859_1 : UTF_8);
        crc.update(littleEndian(bytes.length, 4));
        crc.update(bytes);
      }
    }
    return crc.getValue();
  }

  private static String typeOf(JsonNode column) {
    return column.at("/dataType/mysqlType").asText();
  }

  private static boolean isBinary(JsonNode column) {
    return typeOf(column).matches(".*(binary|blob)");
  }

  private static String inUtc(String time, String location) {
    if (time.startsWith("0000")) {
      return time;
    }
    return LocalDateTime.parse(time.substring(0, 19), SECONDS)
            .atZone(ZoneId.of(location))
            .withZoneSameInstant(ZoneOffset.UTC)
            .format(SECONDS)
        + time.substring(19);
  }

  private static byte[] littleEndian(long value, int length) {
    return Arrays.copyOf(
        ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(value).array(), length);
  }
}
