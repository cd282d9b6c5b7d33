package io.tideline.storage.layout;

import io.tideline.codec.text.JsonStrings;
import io.tideline.codec.text.TextBuffer;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** JSON exactly as Go indents it, since a schema file's checksum is taken over such text. */
final class GoJson {
  private GoJson() {}

  static String quote(String text) {
    TextBuffer out = new TextBuffer();
    JsonStrings.HTML_SAFE.append(text, out);
    // Go has written these two in their short form since 1.22.
    return Pattern.compile("\\\\(\\\\|u0008|u000c)")
        .matcher(out.toString())
        .replaceAll(
            escape ->
                switch (escape.group(1)) {
                  case "u0008" -> "\\\\b";
                  case "u000c" -> "\\\\f";
                  default -> "\\\\\\\\";
                });
  }

  /**
   * @param fields their values are JSON already
   */
  static String object(Map<String, String> fields) {
    return block(
        "{",
        fields.entrySet().stream()
            .map(field -> '"' + field.getKey() + "\": " + field.getValue())
            .toList(),
        "}");
  }

  static String array(List<String> values) {
    return block("[", values, "]");
  }

  private static String block(String open, List<String> members, String close) {
    return members.isEmpty()
        ? open + close
        : open + ("\n" + String.join(",\n", members)).replace("\n", "\n    ") + "\n" + close;
  }
}
