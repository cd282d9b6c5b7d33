package io.tideline.formats.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.text.JsonStrings;
import io.tideline.codec.text.TextBuffer;
import java.nio.ByteBuffer;
import java.util.Base64;

/** Pieces of JSON. */
public final class Json {
  private Json() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static byte[] bytes(String json) {
    return json.getBytes(UTF_8);
  }

  public static String quote(String text) {
    TextBuffer out = new TextBuffer();
    JsonStrings.PLAIN.append(text, out);
    return out.toString();
  }

  public static void appendBase64(byte[] bytes, int offset, int length, TextBuffer out) {
    ByteBuffer encoded = Base64.getEncoder().encode(ByteBuffer.wrap(bytes, offset, length));
    out.appendByte('"');
    out.append(encoded.array(), encoded.arrayOffset(), encoded.remaining());
    out.appendByte('"');
  }
}
