package io.tideline.job.config;

import io.tideline.codec.filter.ColumnFilter;
import io.tideline.codec.filter.Routing;
import io.tideline.codec.filter.TableFilter;
import io.tideline.core.Decoding;
import io.tideline.core.rules.ColumnMask;
import io.tideline.core.rules.Dispatcher;
import io.tideline.core.rules.EventFilter;
import io.tideline.core.rules.EventKinds;
import io.tideline.core.rules.Masks;
import io.tideline.core.rules.TableRules;
import io.tideline.core.rules.ValueRule;
import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the config file's dispatchers, column selectors, masks and event filters. */
final class RuleLists {
  private static final String DISPATCHERS = "sink.dispatchers";
  private static final String SELECTORS = "sink.column-selectors";
  private static final String MASKS = "sink.column-masks";
  private static final String EVENT_FILTERS = "filter.event-filters";
  private static final String MATCHER = "matcher";
  private static final String TOPIC = "topic";
  private static final String PARTITION = "partition";
  private static final String OLD_PARTITION = "dispatcher";
  private static final String INDEX = "index";
  private static final String COLUMNS = "columns";
  private static final String TARGET_SCHEMA = "target-schema";
  private static final String TARGET_TABLE = "target-table";
  private static final String EVENTS = "ignore-event";
  static final String STATEMENTS = "ignore-sql";

  /** The keys of each list's entries. */
  static final Map<String, List<String>> KEYS =
      Map.of(
          DISPATCHERS,
          List.of(
              MATCHER,
              TOPIC,
              PARTITION,
              OLD_PARTITION,
              INDEX,
              COLUMNS,
              TARGET_SCHEMA,
              TARGET_TABLE),
          SELECTORS,
          List.of(MATCHER, COLUMNS),
          MASKS,
          Stream.concat(Stream.of(MATCHER, COLUMNS), MaskEntry.KEYS.stream()).toList(),
          EVENT_FILTERS,
          Stream.concat(
                  Stream.of(MATCHER, EVENTS, STATEMENTS),
                  Stream.of(ValueRule.Image.values()).map(image -> image.key))
              .toList());

  private final ConfigFile file;
  private final boolean caseSensitive;
  private final Decoding decoding;
  private final List<String> notes;
  private final List<NamePatterns.Written> matchers = new ArrayList<>();
  private final List<NamePatterns.Selector> selectors = new ArrayList<>();
  private final List<NamePatterns.Selector> masks = new ArrayList<>();
  private final List<Routing.Rule> routes = new ArrayList<>();

  RuleLists(ConfigFile file, boolean caseSensitive, Decoding decoding, List<String> notes) {
    this.file = file;
    this.caseSensitive = caseSensitive;
    this.decoding = decoding;
    this.notes = notes;
  }

  TableRules read() {
    return new TableRules(
        each(DISPATCHERS, this::dispatcher),
        each(SELECTORS, this::selector),
        each(EVENT_FILTERS, this::eventFilter),
        new Masks(each(MASKS, this::mask)),
        Set.of());
  }

  /** Of the dispatchers that {@link #read} has met. */
  Routing routing() {
    return new Routing(List.copyOf(routes));
  }

  /** Those that {@link #read} has met, after the filter's own. */
  NamePatterns patterns(NamePatterns.Written filter) {
    return new NamePatterns(
        caseSensitive,
        Stream.concat(Stream.of(filter), matchers.stream()).toList(),
        selectors,
        masks);
  }

  private <T> List<T> each(String list, Function<ConfigFile, T> reader) {
    List<String> keys = Objects.requireNonNull(KEYS.get(list));
    List<ConfigFile> entries = file.entries(list);
    for (ConfigFile entry : entries) {
      for (String key : entry.keys()) {
        if (!keys.contains(key)) {
          throw entry.error(
              key, "is not a known key. The nearest is " + Spelling.nearest(key, keys));
        }
      }
    }
    return entries.stream().map(reader).toList();
  }

  private Dispatcher dispatcher(ConfigFile entry) {
    TableFilter matcher = matcher(entry);
    if (text(entry, TARGET_SCHEMA) != null || text(entry, TARGET_TABLE) != null) {
      routes.add(route(entry, matcher));
    }
    String topic = text(entry, TOPIC);
    Dispatcher.By by = partitionRule(entry);
    String index = text(entry, INDEX);
    List<String> columns = entry.texts(COLUMNS);
    if (by == Dispatcher.By.COLUMNS && columns.isEmpty()) {
      throw entry.error(COLUMNS, "is missing; list the columns that pick the partition");
    }
    if (by != Dispatcher.By.COLUMNS && !columns.isEmpty()) {
      notes.add(entry.place(COLUMNS) + " has no effect without partition = \"columns\".");
    }
    if (by != Dispatcher.By.INDEX_VALUE && index != null) {
      notes.add(entry.place(INDEX) + " has no effect without partition = \"index-value\".");
    }
    return new Dispatcher(
        matcher,
        topic == null ? null : new RawSetting(topic, entry.place(TOPIC)),
        by,
        index,
        columns);
  }

  private static Routing.Rule route(ConfigFile entry, TableFilter matcher) {
    String database = Objects.requireNonNullElse(text(entry, TARGET_SCHEMA), Routing.SCHEMA);
    String table = Objects.requireNonNullElse(text(entry, TARGET_TABLE), Routing.TABLE);
    if (TableFilter.isSystemDatabase(database)) {
      throw entry.error(TARGET_SCHEMA, "names a system database; choose another");
    }
    return new Routing.Rule(
        matcher,
        entry.checked(TARGET_SCHEMA, () -> Routing.checkedTarget(database)),
        entry.checked(TARGET_TABLE, () -> Routing.checkedTarget(table)));
  }

  private Dispatcher.By partitionRule(ConfigFile entry) {
    if (text(entry, PARTITION) != null && text(entry, OLD_PARTITION) != null) {
      throw entry.error(OLD_PARTITION, "is the old name of partition; keep one");
    }
    String key = text(entry, OLD_PARTITION) != null ? OLD_PARTITION : PARTITION;
    return switch (Objects.requireNonNullElse(text(entry, key), "default")
        .toLowerCase(Locale.ROOT)) {
      case "default", "table" -> Dispatcher.By.TABLE;
      case "index-value", "rowid" -> Dispatcher.By.INDEX_VALUE;
      case "columns" -> Dispatcher.By.COLUMNS;
      case "ts" -> Dispatcher.By.TS;
      default -> {
        // Guessing what was meant would move the rows of a feed that TiCDC has been running.
        notes.add(
            entry.place(key)
                + " is none of table, index-value, columns and ts, so it means table, as in TiCDC.");
        yield Dispatcher.By.TABLE;
      }
    };
  }

  private TableRules.Selector selector(ConfigFile entry) {
    TableFilter matcher = matcher(entry);
    List<String> columns = required(entry, COLUMNS);
    selectors.add(new NamePatterns.Selector(written(entry, MATCHER), written(entry, COLUMNS)));
    return new TableRules.Selector(
        matcher, entry.checked(COLUMNS, () -> new ColumnFilter(columns)));
  }

  private ColumnMask mask(ConfigFile entry) {
    TableFilter matcher = matcher(entry);
    List<String> columns = required(entry, COLUMNS);
    masks.add(new NamePatterns.Selector(written(entry, MATCHER), written(entry, COLUMNS)));
    return new ColumnMask(
        matcher, entry.checked(COLUMNS, () -> new ColumnFilter(columns)), MaskEntry.read(entry));
  }

  private EventFilter eventFilter(ConfigFile entry) {
    TableFilter matcher = matcher(entry);
    List<String> events =
        entry.texts(EVENTS).stream().map(word -> word.strip().toLowerCase(Locale.ROOT)).toList();
    for (String word : events) {
      if (!EventKinds.words().contains(word)) {
        throw entry.error(
            EVENTS,
            "has no event '%s'. The nearest is '%s'"
                .formatted(word, Spelling.nearest(word, EventKinds.words())));
      }
    }
    List<String> statements = entry.texts(STATEMENTS);
    return new EventFilter(
        matcher,
        events,
        entry.checked(
            STATEMENTS, () -> statements.stream().map(EventFilter::statementPattern).toList()),
        valueRules(entry));
  }

  private List<ValueRule> valueRules(ConfigFile entry) {
    List<ValueRule> rules = new ArrayList<>();
    for (ValueRule.Image image : ValueRule.Image.values()) {
      List<String> alternatives =
          entry.isList(image.key)
              ? entry.texts(image.key)
              : Stream.ofNullable(text(entry, image.key)).toList();
      if (!alternatives.isEmpty()) {
        rules.add(
            entry.checked(
                image.key,
                () -> new ValueRule(image, alternatives, entry.place(image.key), decoding)));
      }
    }
    return rules;
  }

  private TableFilter matcher(ConfigFile entry) {
    List<String> rules = required(entry, MATCHER);
    matchers.add(written(entry, MATCHER));
    return entry.checked(MATCHER, () -> TableFilter.parse(rules, caseSensitive));
  }

  static NamePatterns.Written written(ConfigFile entry, String key) {
    return new NamePatterns.Written(
        entry.place(key),
        entry.texts(key).stream()
            .map(String::strip)
            .filter(text -> !text.isEmpty() && !text.startsWith("#"))
            .toList());
  }

  private static List<String> required(ConfigFile entry, String key) {
    List<String> texts = entry.texts(key);
    if (texts.isEmpty()) {
      throw entry.error(key, "is missing or empty; each entry needs it");
    }
    return texts;
  }

  /** Exported TiCDC configurations spell "not set" as an empty text. */
  private static @Nullable String text(ConfigFile entry, String key) {
    String text = entry.text(key);
    return text == null || text.isBlank() ? null : text.strip();
  }
}
