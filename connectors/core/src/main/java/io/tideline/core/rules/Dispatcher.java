package io.tideline.core.rules;

import io.tideline.codec.filter.TableFilter;
import io.tideline.core.settings.RawSetting;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code sink.dispatchers}.
 *
 * @param topic a pattern for a destination with topics; null for the URI's
 * @param index for {@link By#INDEX_VALUE}; null for the handle key
 */
public record Dispatcher(
    TableFilter matcher,
    @Nullable RawSetting topic,
    By by,
    @Nullable String index,
    List<String> columns)
    implements Serializable {
  /** Whether it says anything of topics or partitions, as one that only routes does not. */
  public boolean isForKafka() {
    return topic != null || by != By.TABLE;
  }

  /** What picks a row's partition. */
  public enum By {
    TABLE,
    INDEX_VALUE,
    COLUMNS,
    TS
  }
}
