package io.tideline.codec.catalog;

import static io.tideline.codec.catalog.Writes.SHOP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.Catalog.Write;
import io.tideline.codec.catalog.Script.Step;
import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.filter.TableSelection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of job, interleaved over several tables, with a restart before every commit. */
class CatalogRestartTest {
  private static final TableSelection ALL =
      new TableSelection(TableFilter.parse(List.of(), false), false);
  private static final int COMMITS_FOLLOWED_AFTER_RESTART = 8;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aLoadedCatalogGoesOnLikeOneThatNeverStopped(long seed) throws UnfollowableDdlException {
    Random random = new Random(seed);
    Map<byte[], byte[]> store = new TreeMap<>(Arrays::compareUnsigned);
    Write shop = Writes.putDatabase(SHOP, "shop");
    store.put(shop.key(), shop.value());
    Catalog steady = load(store);
    Map<String, TableDefinition> followed = new HashMap<>();
    List<Catalog> restarted = new ArrayList<>();
    long ts = 0;

    for (Step step : history(random)) {
      restarted.add(load(store));
      if (restarted.size() > COMMITS_FOLLOWED_AFTER_RESTART) {
        restarted.remove(0);
      }
      List<SchemaChange> changes = steady.apply(++ts, step.writes());
      assertThat(changes.stream().filter(c -> c.ddl() != null).map(c -> c.ddl().code()).toList())
          .as("announced at %d", ts)
          .isEqualTo(step.announces() == 0 ? List.of() : List.of(step.announces()));
      for (Catalog other : restarted) {
        List<Write> shuffled = new ArrayList<>(step.writes());
        Collections.shuffle(shuffled, random);
        assertThat(describe(other.apply(ts, shuffled))).isEqualTo(describe(changes));
      }

      step.writes().forEach(write -> store.compute(write.key(), (key, old) -> write.value()));
      changes.forEach(c -> followed.compute(c.name(), (name, old) -> c.definition()));
      assertThat(describe(followed))
          .isEqualTo(describe(steady.tables()))
          .isEqualTo(describe(load(store).tables()));
    }
    assertThat(followed).isEmpty();
  }

  private static List<Step> history(Random random) {
    List<Consumer<Script>> jobs = new ArrayList<>(Script.JOBS);
    Collections.shuffle(jobs, random);
    List<Script> scripts =
        List.of(
            new Script(1000, "A", false), new Script(2000, "b", true), new Script(3000, "c", true));
    jobs.forEach(job -> job.accept(scripts.get(random.nextInt(scripts.size()))));
    scripts.forEach(Script::drop);
    List<Script> turns = new ArrayList<>();
    scripts.forEach(script -> turns.addAll(Collections.nCopies(script.steps.size(), script)));
    Collections.shuffle(turns, random);
    return turns.stream().map(script -> script.steps.remove(0)).toList();
  }

  private static Catalog load(Map<byte[], byte[]> store) {
    Catalog catalog = new Catalog(ALL);
    store.forEach(catalog::load);
    return catalog;
  }

  private static List<String> describe(List<SchemaChange> changes) {
    return changes.stream()
        .map(c -> c.name() + c.commitTs() + c.ddl() + describe(c.definition()))
        .toList();
  }

  private static List<String> describe(Map<String, TableDefinition> tables) {
    return tables.keySet().stream().sorted().map(n -> n + describe(tables.get(n))).toList();
  }

  private static String describe(TableDefinition table) {
    return table == null
        ? "gone"
        : table.database() + table.physicalIds() + new String(table.json(), UTF_8);
  }
}
