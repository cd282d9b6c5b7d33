package io.tideline.job.config;

import io.tideline.core.destination.DestinationFactory;
import io.tideline.core.settings.RawSetting;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The config file's keys that the job does not read itself. Their meaning depends on the
 * destination.
 */
public final class SinkKeys {
  private final ConfigFile file;

  SinkKeys(ConfigFile file) {
    this.file = file;
  }

  /**
   * The values that one destination reads.
   *
   * @param notes hears of each key that has no effect with it
   */
  public Map<String, RawSetting> readBy(DestinationFactory destination, Consumer<String> notes) {
    Map<String, RawSetting> values = new LinkedHashMap<>();
    for (String key : file.keys()) {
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
}
