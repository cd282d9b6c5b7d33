package io.tideline.simulator.tidb;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The habits of TiDB's JSON. */
final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  static ObjectNode name(String name) {
    return object().put("O", name).put("L", lower(name));
  }

  static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** Sets a field to any value. An empty list is written as null, as Go writes a nil slice. */
  static ObjectNode set(ObjectNode object, String field, @Nullable Object value) {
    boolean nil = value == null || (value instanceof List<?> list && list.isEmpty());
    return object.set(field, nil ? object.nullNode() : MAPPER.valueToTree(value));
  }

  static ByteString bytes(ObjectNode object) {
    return ByteString.copyFromUtf8(object.toString());
  }
}
