package io.tideline.job.config;

import io.tideline.core.rules.ValueRule;
import io.tideline.core.settings.BadInputException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlTable;

/** Refuses a config file that would take too much memory, stack or time to work with. */
final class ConfigLimits {
  static final int FILE_BYTES = 1 << 20;
  private static final int KEYS = 1_000;
  private static final int KEY_LENGTH = 256;
  private static final int LIST_ITEMS = 20_000;
  private static final int ITEM_LENGTH = 4_096;
  private static final int ALL_PATTERNS_SIZE = 500_000;

  private int items;
  private long patternsSize;

  private ConfigLimits() {}

  static BadInputException tooLarge(String name) {
    return new BadInputException(
        name
            + " is larger than the limit of 1 MiB. Is it the right file? Shorten long lists with wildcards.");
  }

  static void check(ConfigFile file) {
    new ConfigLimits().checkTable(file);
  }

  private void checkTable(ConfigFile table) {
    Map<List<String>, Object> values = table.values();
    if (values.size() > KEYS) {
      throw table.error(
          "has more than the limit of %d keys; remove those that have no effect".formatted(KEYS));
    }
    values.forEach(
        (path, value) -> {
          if (String.join(".", path).length() > KEY_LENGTH) {
            throw table.error(
                path,
                "a key is longer than the limit of %d characters; look for a missing line break"
                    .formatted(KEY_LENGTH));
          }
          if (value instanceof TomlArray list) {
            checkList(table, Toml.joinKeyPath(path), list);
          }
        });
  }

  private void checkList(ConfigFile table, String key, TomlArray list) {
    items += list.size();
    if (items > LIST_ITEMS) {
      throw table.error(
          key,
          "takes the file past the limit of %d list entries in all; use wildcards"
              .formatted(LIST_ITEMS));
    }
    List<Object> all = list.toList();
    if (all.stream().allMatch(TomlTable.class::isInstance)) {
      table.entries(key).forEach(this::checkTable);
    }
    for (Object item : all) {
      if (item instanceof String text) {
        checkText(table, key, text);
      }
    }
  }

  private void checkText(ConfigFile table, String key, String text) {
    if (text.length() > ITEM_LENGTH) {
      throw table.error(
          key,
          "has an entry longer than the limit of %d characters; split it".formatted(ITEM_LENGTH));
    }
    if (Stream.of(ValueRule.Image.values()).anyMatch(image -> image.key.equals(key))) {
      return;
    }
    patternsSize +=
        table.checked(
            key,
            () ->
                key.equals(RuleLists.STATEMENTS) ? PatternSize.of(text) : PatternSize.ofRule(text));
    if (patternsSize > ALL_PATTERNS_SIZE) {
      throw table.error(
          key,
          "takes the file's patterns past the limit of %d characters in all, with repetitions written out; use wildcards"
              .formatted(ALL_PATTERNS_SIZE));
    }
  }
}
