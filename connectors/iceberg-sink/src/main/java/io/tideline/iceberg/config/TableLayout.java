package io.tideline.iceberg.config;

import io.tideline.core.destination.SinkConfig;
import io.tideline.core.settings.RawSetting;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The partitioning and the properties that a table is created with. */
public final class TableLayout implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(TableLayout.class);
  private static final String PARTITION = "partition";
  private static final String PROPERTIES = "properties.";

  private static final Pattern NUMERIC =
      Pattern.compile(
          "(write|read|commit|history)\\..*(-bytes|-ms|-retries|-limit|-max|-to-keep|-to-merge)");
  private static final List<String> CODECS = List.of("zstd", "snappy", "gzip", "uncompressed");

  /** Version 3 has default values and deletion vectors. */
  private static final Map<String, String> FIXED =
      Map.of(TableProperties.FORMAT_VERSION, "3", TableProperties.DEFAULT_FILE_FORMAT, "parquet");

  static final TableLayout DEFAULT =
      new TableLayout(
          List.of(),
          Map.of(
              TableProperties.FORMAT_VERSION, "3",
              TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
              TableProperties.MANIFEST_MIN_MERGE_COUNT, "16",
              // The writer and the upkeep commit side by side.
              TableProperties.COMMIT_NUM_RETRIES, "10"));

  private final List<PartitionTerm> terms;
  private final Map<String, String> properties;

  private TableLayout(List<PartitionTerm> terms, Map<String, String> properties) {
    this.terms = terms;
    this.properties = properties;
  }

  static TableLayout parse(SinkConfig.Entry entry) {
    Map<String, String> properties = new TreeMap<>(DEFAULT.properties);
    entry.values().forEach((key, value) -> properties.put(propertyOf(key, value), value.value()));
    entry
        .lists()
        .forEach(
            (key, list) -> {
              if (!key.equals(PARTITION) && !list.isEmpty()) {
                throw list.get(0)
                    .error(
                        key.startsWith(PROPERTIES)
                            ? "must be a single value, not a list"
                            : unknown());
              }
            });
    return new TableLayout(
        entry.lists().getOrDefault(PARTITION, List.of()).stream()
            .map(PartitionTerm::parse)
            .toList(),
        properties);
  }

  public Map<String, String> properties() {
    return Map.copyOf(properties);
  }

  /** Whether one of the terms gives, or once gave, a partition field this name. */
  public boolean namesField(String name) {
    return terms.stream().map(PartitionTerm::fieldName).anyMatch(name::equalsIgnoreCase);
  }

  /** Leaves out a term that does not fit, so that a DDL which drops its column stops no feed. */
  public PartitionSpec spec(Schema schema) {
    return spec(schema, problem -> LOG.warn("A table {}. That term is left out.", problem));
  }

  /**
   * @param unfit hears why a term is left out, in words that continue "The table ..."
   */
  public PartitionSpec spec(Schema schema, Consumer<String> unfit) {
    List<PartitionTerm> fitting = new ArrayList<>();
    PartitionSpec spec = PartitionSpec.unpartitioned();
    for (PartitionTerm term : terms) {
      try {
        PartitionSpec.Builder builder = PartitionSpec.builderFor(schema);
        fitting.forEach(earlier -> earlier.addTo(builder, schema));
        term.addTo(builder, schema);
        spec = builder.build();
        fitting.add(term);
      } catch (IllegalArgumentException | ValidationException e) {
        unfit.accept("cannot be partitioned by %s: %s".formatted(term, e.getMessage()));
      }
    }
    return spec;
  }

  private static String propertyOf(String key, RawSetting value) {
    if (!key.startsWith(PROPERTIES)) {
      throw value.error(
          key.equals(PARTITION) ? "must be a list, such as ['day(created_at)']" : unknown());
    }
    String name = key.substring(PROPERTIES.length());
    String fixed = FIXED.get(name);
    if (fixed != null && !fixed.equalsIgnoreCase(value.value())) {
      throw value.error("can only be " + fixed + "; remove it");
    }
    if (NUMERIC.matcher(name).matches() && !value.value().matches("\\d{1,18}")) {
      throw value.error("must be a whole number, without a unit");
    }
    if (name.endsWith("parquet.compression-codec")
        && !CODECS.contains(value.value().toLowerCase(Locale.ROOT))) {
      throw value.error("must be one of " + String.join(", ", CODECS));
    }
    if (name.startsWith(Marks.PREFIX)) {
      throw value.error("is set by the feed; remove it");
    }
    return name;
  }

  private static String unknown() {
    return "is not a known key. An entry has matcher, partition and properties";
  }
}
