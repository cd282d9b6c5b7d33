package io.tideline.job.config;

import io.tideline.codec.filter.TableFilter;
import io.tideline.core.destination.DestinationFactory;
import io.tideline.core.destination.SinkConfig;
import io.tideline.core.settings.RawSetting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.tomlj.Toml;
import org.tomlj.TomlArray;

/**
 * The config file's keys that the job does not read itself. Their meaning depends on the
 * destination.
 */
public final class SinkKeys {
  private static final String MATCHER = "matcher";

  private final ConfigFile file;
  private final boolean caseSensitive;

  SinkKeys(ConfigFile file, boolean caseSensitive) {
    this.file = file;
    this.caseSensitive = caseSensitive;
  }

  /**
   * The values that one destination reads.
   *
   * @param notes hears of each key that has no effect with it
   */
  public Map<String, RawSetting> readBy(DestinationFactory destination, Consumer<String> notes) {
    Map<String, RawSetting> values = new LinkedHashMap<>();
    for (String key : file.keys()) {
      if (key.equals(destination.entryList())) {
        continue;
      }
      if (destination.reads(key)) {
        values.put(key, new RawSetting(file.scalar(key), file.place(key)));
      } else if (key.equals(ConfigKeys.BDR_MODE) && file.isTrue(key)) {
        throw file.error(
            key, "is not supported: rows that TiCDC wrote would be sent too; remove it");
      } else if (!ConfigKeys.OF_JOB.contains(key)) {
        notes.accept("The config key " + key + " has no effect here.");
      }
    }
    return values;
  }

  List<SinkConfig.Entry> entriesOf(DestinationFactory destination) {
    String list = destination.entryList();
    return list == null ? List.of() : file.entries(list).stream().map(this::entry).toList();
  }

  private SinkConfig.Entry entry(ConfigFile entry) {
    List<String> rules = entry.texts(MATCHER);
    if (rules.isEmpty()) {
      throw entry.error(MATCHER, "is missing or empty; each entry needs it");
    }
    Map<String, RawSetting> values = new LinkedHashMap<>();
    Map<String, List<RawSetting>> lists = new LinkedHashMap<>();
    entry
        .values()
        .forEach(
            (path, value) -> {
              String key = Toml.joinKeyPath(path);
              String name = String.join(".", path);
              if (!(value instanceof TomlArray)) {
                values.put(name, new RawSetting(entry.scalar(key), entry.place(key)));
              } else if (!key.equals(MATCHER)) {
                lists.put(
                    name,
                    entry.texts(key).stream()
                        .map(text -> new RawSetting(text, entry.place(key)))
                        .toList());
              }
            });
    return new SinkConfig.Entry(
        entry.checked(MATCHER, () -> TableFilter.parse(rules, caseSensitive)), values, lists);
  }
}
