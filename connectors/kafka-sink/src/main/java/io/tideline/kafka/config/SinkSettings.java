package io.tideline.kafka.config;

import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.TableRules;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.kafka.route.TopicRules;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * All that a feed's sink is told, checked without connecting anywhere.
 *
 * @param notes a sentence for each setting to warn of
 * @param effective the single values that hold, by key, without secrets
 */
public record SinkSettings(
    ClientSettings client,
    TopicSettings topics,
    FormatSettings format,
    LargeMessages large,
    BootstrapSettings bootstraps,
    TopicRules routes,
    List<String> notes,
    Map<String, String> effective)
    implements Serializable {
  public TableRules rules() {
    return routes.rules();
  }

  /**
   * The URI wins over the file.
   *
   * @throws IllegalArgumentException with the cause and the fix, and no text that could be a secret
   */
  public static SinkSettings parse(String sinkUri, SinkConfig file) {
    SinkUri uri = new SinkUri(sinkUri);
    Options options = new Options(uri, file);
    ClientSettings client = ClientSettings.of(uri, options);
    TopicSettings topics = TopicSettings.of(uri, options);
    LargeMessages large = LargeMessages.of(options);
    FormatSettings format = FormatOptions.of(options);
    BootstrapSettings bootstraps = BootstrapSettings.of(options);
    Map<String, String> effective = new LinkedHashMap<>();
    effective.put("brokers", uri.brokers);
    effective.put("topic", uri.topic);
    effective.putAll(options.effective());
    return new SinkSettings(
        client,
        topics,
        format,
        large,
        bootstraps,
        new TopicRules(file.rules(), topics.main()),
        List.copyOf(options.notes),
        effective);
  }
}
