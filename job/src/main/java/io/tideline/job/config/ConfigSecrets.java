package io.tideline.job.config;

import static java.util.stream.Collectors.joining;

import io.tideline.core.settings.Redaction;
import java.util.List;
import java.util.function.BinaryOperator;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlTable;

/**
 * Takes the literal secrets out of a config file. The text is a stored format: {@code resume}
 * compares it with the record's byte for byte, so tomlj's writer, which lays it out otherwise,
 * cannot be used.
 */
public final class ConfigSecrets {
  private ConfigSecrets() {}

  /**
   * The same text if a valid file holds none. Otherwise it is written anew, one key a line and
   * without comments, so that no spelling of a secret can survive.
   */
  public static String removed(String toml) {
    TomlTable table = ConfigFile.parse("The config file", toml);
    String safe = write(table, Redaction::of);
    return safe.equals(write(table, (key, value) -> value)) ? toml : safe;
  }

  /** Always written anew, since a comment can hold a secret too. */
  public static String shown(String toml) {
    return write(ConfigFile.parse("The feed's stored config", toml), Redaction::of);
  }

  static String write(Object value) {
    return write("", value, (key, text) -> text);
  }

  private static String write(TomlTable table, BinaryOperator<String> shown) {
    return pairs(table, shown).stream().map(line -> line + "\n").collect(joining());
  }

  private static List<String> pairs(TomlTable table, BinaryOperator<String> shown) {
    return table.entryPathSet().stream()
        .map(
            entry ->
                Toml.joinKeyPath(entry.getKey())
                    + " = "
                    + write(String.join(".", entry.getKey()), entry.getValue(), shown))
        .sorted()
        .toList();
  }

  private static String write(String key, Object value, BinaryOperator<String> shown) {
    if (value instanceof TomlArray array) {
      return array.toList().stream()
          .map(item -> write(key, item, shown))
          .collect(joining(", ", "[", "]"));
    }
    if (value instanceof TomlTable table) {
      return "{" + String.join(", ", pairs(table, shown)) + "}";
    }
    // A password can be a bare number.
    String text = shown.apply(key, value.toString());
    return value instanceof String || !text.equals(value.toString()) ? quoted(text) : text;
  }

  private static String quoted(String text) {
    StringBuilder out = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      out.append(
          c == '"' || c == '\\'
              ? "\\" + c
              : Character.isISOControl(c) ? "\\u%04x".formatted((int) c) : String.valueOf(c));
    }
    return out.append('"').toString();
  }
}
