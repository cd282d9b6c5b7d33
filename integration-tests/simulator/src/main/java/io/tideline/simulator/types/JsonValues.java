package io.tideline.simulator.types;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.encoding.Bytes;
import io.tideline.simulator.encoding.Datum;
import io.tideline.simulator.encoding.Decimals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * TiDB's binary JSON and its text. A value is JSON text, or a tree of maps and lists, which can
 * also hold what text cannot: dates, times and opaque bytes.
 */
final class JsonValues {
  private static final ObjectMapper PARSER = new ObjectMapper();
  private static final DateTimeFormatter DATETIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final int LITERAL = 0x04;

  private record Node(int code, ByteString body, String text) {
    Node(int code, Bytes body, String text) {
      this(code, body.build(), text);
    }
  }

  private JsonValues() {}

  static Cell cell(ColumnType type, Object value) {
    try {
      Node root = node(value instanceof String text ? PARSER.readValue(text, Object.class) : value);
      ByteString stored = new Bytes().u8(root.code).add(root.body).build();
      return new Cell(type, root.text, root.text, Datum.of(Datum.Kind.JSON, stored));
    } catch (JsonProcessingException e) {
      throw type.refuse("is not JSON text");
    }
  }

  private static Node node(@Nullable Object value) {
    if (value == null) {
      return new Node(LITERAL, new Bytes().u8(0), "null");
    } else if (value instanceof Boolean flag) {
      return new Node(LITERAL, new Bytes().u8(flag ? 1 : 2), flag.toString());
    } else if (value instanceof Number number) {
      return number(number);
    } else if (value instanceof Map<?, ?> map) {
      return object(map);
    } else if (value instanceof List<?> list) {
      List<Node> nodes = list.stream().map(JsonValues::node).toList();
      String text = nodes.stream().map(Node::text).collect(joining(", ", "[", "]"));
      return new Node(0x03, container(List.of(), nodes), text);
    } else if (value instanceof byte[] raw) {
      Bytes body = new Bytes().u8(15).uvarint(raw.length).add(ByteString.copyFrom(raw));
      return new Node(
          0x0d, body, quote("base64:type15:" + Base64.getEncoder().encodeToString(raw)));
    } else if (value instanceof LocalDate date) {
      return new Node(0x0e, fields(date.atStartOfDay()), quote(date.toString()));
    } else if (value instanceof LocalDateTime time) {
      return new Node(0x0f, fields(time), quote(DATETIME.format(time)));
    } else if (value instanceof Instant instant) {
      Node local = node(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
      return new Node(0x10, local.body, local.text);
    } else if (value instanceof Duration span) {
      Bytes body =
          new Bytes()
              .littleEndian(span.toNanos(), 8)
              .littleEndian(span.toNanosPart() == 0 ? 0 : 6, 4);
      return new Node(0x11, body, quote(Times.text(span, 6)));
    }
    ByteString utf8 = ByteString.copyFromUtf8(value.toString());
    return new Node(0x0c, new Bytes().uvarint(utf8.size()).add(utf8), quote(value.toString()));
  }

  private static Node number(Number number) {
    if (number instanceof Integer || number instanceof Long || number instanceof BigInteger) {
      BigInteger whole = new BigInteger(number.toString());
      if (whole.bitLength() < 64 || (whole.bitLength() == 64 && whole.signum() > 0)) {
        Bytes body = new Bytes().littleEndian(whole.longValue(), 8);
        return new Node(whole.bitLength() < 64 ? 0x09 : 0x0a, body, whole.toString());
      }
    }
    double real = number.doubleValue() + 0.0;
    BigDecimal digits = Decimals.shortestOfDouble(real);
    String text = digits.toPlainString();
    if (real != 0 && (Math.abs(real) < 1e-6 || Math.abs(real) >= 1e21)) {
      int exponent = digits.precision() - digits.scale() - 1;
      text =
          digits.scaleByPowerOfTen(-exponent).toPlainString()
              + (exponent < 0 ? "e" : "e+")
              + exponent;
    }
    return new Node(0x0b, new Bytes().littleEndian(Double.doubleToLongBits(real), 8), text);
  }

  private static Node object(Map<?, ?> map) {
    TreeMap<ByteString, Node> members = new TreeMap<>(KeyRange.ORDER);
    map.forEach((key, value) -> members.put(ByteString.copyFromUtf8(key.toString()), node(value)));
    StringJoiner text = new StringJoiner(", ", "{", "}");
    members.forEach((key, value) -> text.add(quote(key.toStringUtf8()) + ": " + value.text));
    Bytes body = container(new ArrayList<>(members.keySet()), new ArrayList<>(members.values()));
    return new Node(0x01, body, text.toString());
  }

  private static Bytes container(List<ByteString> keys, List<Node> values) {
    int headSize = 8 + 6 * keys.size() + 5 * values.size();
    Bytes entries = new Bytes();
    Bytes tail = new Bytes();
    for (ByteString key : keys) {
      entries.littleEndian(headSize + tail.size(), 4).littleEndian(key.size(), 2);
      tail.add(key);
    }
    for (Node value : values) {
      entries.u8(value.code);
      if (value.code == LITERAL) {
        entries.littleEndian(value.body.byteAt(0), 4);
      } else {
        entries.littleEndian(headSize + tail.size(), 4);
        tail.add(value.body);
      }
    }
    Bytes head = new Bytes().littleEndian(values.size(), 4).littleEndian(headSize + tail.size(), 4);
    return head.add(entries.build()).add(tail.build());
  }

  private static Bytes fields(LocalDateTime time) {
    long date = ((long) time.getYear() << 4 | time.getMonthValue()) << 5 | time.getDayOfMonth();
    long seconds = ((date << 5 | time.getHour()) << 6 | time.getMinute()) << 6 | time.getSecond();
    return new Bytes().littleEndian((seconds << 20 | time.getNano() / 1000) << 4, 8);
  }

  private static String quote(String text) {
    StringBuilder out = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      int named = "\"\\\n\r\t".indexOf(c);
      if (named >= 0) {
        out.append('\\').append("\"\\nrt".charAt(named));
      } else if (c < 0x20 || c == 0x2028 || c == 0x2029) {
        out.append(String.format("\\u%04x", (int) c));
      } else {
        out.append(c);
      }
    }
    return out.append('"').toString();
  }
}
