package io.tideline.job.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.core.settings.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseOptions;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/**
 * A TOML file, or one entry of a list in it, whose errors name the file and the line. They never
 * quote it: it may hold secrets.
 */
final class ConfigFile {
  private final String name;
  private final TomlTable toml;
  private final String prefix;
  private final int firstLine;
  private final Map<String, String> effective;

  ConfigFile(String name, String text) {
    this(name, parse(name, text), "", 0, new LinkedHashMap<>());
  }

  private ConfigFile(
      String name, TomlTable toml, String prefix, int firstLine, Map<String, String> effective) {
    this.name = name;
    this.toml = toml;
    this.prefix = prefix;
    this.firstLine = firstLine;
    this.effective = effective;
  }

  static TomlTable parse(String name, String text) {
    TomlParseResult toml = Toml.parse(text);
    if (toml.hasErrors()) {
      TomlPosition at = toml.errors().get(0).position();
      throw new BadInputException(
          "%s, line %d, column %d: this is not valid TOML. Look for a missing or curly quote, a missing bracket, a non-breaking space, a line that ends in CR alone, a key that stands twice, or values nested over %d deep."
              .formatted(name, at.line(), at.column(), TomlParseOptions.DEFAULT_MAX_NESTING_DEPTH));
    }
    return toml;
  }

  static String textOf(Path path) {
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(ConfigLimits.FILE_BYTES + 1);
      if (bytes.length > ConfigLimits.FILE_BYTES) {
        throw ConfigLimits.tooLarge(path.toString());
      }
      return decode(bytes);
    } catch (CharacterCodingException e) {
      throw new BadInputException(path + " is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException e) {
      throw new BadInputException(
          "%s cannot be read. Give --config a file on the machine that submits the job; with the web UI that is the JobManager's."
              .formatted(path));
    }
  }

  /** Windows editors add a byte order mark, and some save UTF-16. */
  private static String decode(byte[] bytes) throws CharacterCodingException {
    boolean utf16 = bytes.length >= 2 && (bytes[0] ^ bytes[1]) == 1 && (bytes[0] | 1) == -1;
    Charset charset = utf16 ? StandardCharsets.UTF_16 : UTF_8;
    return charset
        .newDecoder()
        .decode(ByteBuffer.wrap(bytes))
        .toString()
        .replaceFirst("^\uFEFF", "");
  }

  /** Every dotted key that has a value, from the top. */
  List<String> keys() {
    return toml.dottedKeySet().stream()
        .sorted(Comparator.comparingInt(this::lineOf).thenComparing(key -> key))
        .toList();
  }

  /** The same with their values, each key in its parts. Nothing is parsed. */
  Map<List<String>, Object> values() {
    Map<List<String>, Object> values = new LinkedHashMap<>();
    toml.entryPathSet().forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    return values;
  }

  /** What the typed reads have returned so far, by key. */
  Map<String, String> effective() {
    return effective;
  }

  boolean has(String key) {
    return toml.contains(key);
  }

  boolean isList(String key) {
    return toml.isArray(key);
  }

  boolean isTrue(String key) {
    return Objects.requireNonNullElse(
        value(key, Boolean.class, "true or false, without quotes"), false);
  }

  boolean flag(String key, boolean fallback) {
    return noted(key, has(key) ? isTrue(key) : fallback);
  }

  long count(String key, long fallback) {
    String expected = "a whole number that is not negative, without quotes";
    long count = Objects.requireNonNullElse(value(key, Long.class, expected), fallback);
    if (count < 0) {
      throw error(key, "must be " + expected);
    }
    return noted(key, count);
  }

  @Nullable String text(String key) {
    String text = value(key, String.class, "text in quotes");
    return text == null ? null : noted(key, text);
  }

  /** Any single value as text. It may be a secret, and so is not noted as effective. */
  String scalar(String key) {
    Object value = toml.get(key);
    if (value instanceof TomlArray) {
      throw error(key, "must be a single value, not a list");
    }
    return String.valueOf(value);
  }

  List<String> texts(String key) {
    return list(key, String.class, "a list of texts in quotes, such as ['shop.*']");
  }

  List<Long> numbers(String key) {
    return list(key, Long.class, "a list of whole numbers, without quotes");
  }

  /** The tables of {@code [[key]]}, or of {@code key = [{...}]}. */
  List<ConfigFile> entries(String key) {
    String expected = "a list of tables, such as [{matcher = ['shop.*'], ...}]";
    TomlArray array = value(key, TomlArray.class, expected);
    List<ConfigFile> entries = new ArrayList<>();
    for (int i = 0; array != null && i < array.size(); i++) {
      if (!(array.get(i) instanceof TomlTable entry)) {
        throw error(key, "must be " + expected);
      }
      entries.add(
          new ConfigFile(
              name, entry, key + "[" + i + "].", array.inputPositionOf(i).line(), effective));
    }
    return entries;
  }

  /** Parses a text value, blaming its line for an {@link IllegalArgumentException}. */
  <T> T parsed(String key, String fallback, Function<String, T> parser) {
    String expected = "a value in quotes, such as \"" + fallback + "\"";
    try {
      return parser.apply(
          noted(
              key,
              Objects.requireNonNullElse(value(key, String.class, expected), fallback).strip()));
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw error(key, "must be " + expected);
    }
  }

  /** For a value that is no secret: an {@link IllegalArgumentException}'s message is shown. */
  <T> T checked(String key, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (IllegalArgumentException e) {
      throw error(key, "is wrong: " + e.getMessage());
    }
  }

  /** Begins a sentence about a key. */
  String place(String key) {
    int line = lineOf(key);
    return name + (line == 0 ? "" : ", line " + line) + ": " + prefix + key;
  }

  BadInputException error(String key, String problem) {
    return new BadInputException(place(key) + " " + problem + ".");
  }

  BadInputException error(String problem) {
    return new BadInputException(name + " " + problem + ".");
  }

  /** For a key that is not fit to be shown. */
  BadInputException error(List<String> path, String problem) {
    int line = Objects.requireNonNull(toml.inputPositionOf(path)).line();
    return new BadInputException("%s, line %d: %s.".formatted(name, line, problem));
  }

  private int lineOf(String key) {
    TomlPosition at = toml.inputPositionOf(key);
    return at == null ? firstLine : at.line();
  }

  private <T> List<T> list(String key, Class<T> type, String expected) {
    TomlArray array = value(key, TomlArray.class, expected);
    if (array == null || array.isEmpty()) {
      return List.of();
    }
    if (!array.toList().stream().allMatch(type::isInstance)) {
      throw error(key, "must be " + expected);
    }
    effective.put(prefix + key, ConfigSecrets.write(array));
    return array.toList().stream().map(type::cast).toList();
  }

  /** Counts a value among the {@link #effective} ones. */
  void note(String key, Object value) {
    effective.put(prefix + key, value.toString());
  }

  private <T> T noted(String key, T value) {
    note(key, value);
    return value;
  }

  private <T> @Nullable T value(String key, Class<T> type, String expected) {
    Object value = toml.get(key);
    if (value != null && !type.isInstance(value)) {
      throw error(key, "must be " + expected);
    }
    return type.cast(value);
  }
}
