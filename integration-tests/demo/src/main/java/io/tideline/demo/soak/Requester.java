package io.tideline.demo.soak;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.harness.validate.Requested;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Asks a running feed for one thing after another, and notes where the feed places each. */
final class Requester {

  private static final int IDLE = 0;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String NO_REQUESTS =
      "{\"format\":1,\"last\":0,\"owner\":{\"epoch\":0,\"first_epoch\":0,\"slice_steps\":0,\"passed\":0},\"requests\":[]}";

  private final SimulatedCluster tikv;
  private final String key;
  private final int stepsBetween;
  private final long leastRate;
  private final Register register;
  private final Random random;
  private final History history;
  private final List<Requested.Absence> absences = new ArrayList<>();
  private final List<Requested.Backfill> backfills = new ArrayList<>();
  private long madeTs = IDLE;
  private LongConsumer onPlaced = ts -> {};

  /** Since when the annex is left out; negative while it is in. It begins outside. */
  private long absentFrom;

  private long placed;

  /**
   * @param brisk whether loads are short and few, which leaves time to cut the tables
   */
  Requester(
      SimulatedCluster tikv,
      String feedId,
      Register register,
      long seed,
      boolean brisk,
      History history) {
    stepsBetween = brisk ? 40 : 12;
    leastRate = brisk ? 16 << 10 : 1 << 10;
    this.tikv = tikv;
    key = keyOf(feedId);
    this.register = register;
    this.history = history;
    random = Fault.random(seed, "requests");
  }

  static List<String> rules(String database, boolean withAnnex) {
    return withAnnex
        ? List.of(database + ".*")
        : List.of(database + ".*", "!" + database + "." + Register.ANNEX);
  }

  /** How many requests a feed has had. */
  static long count(SimulatedCluster tikv, String feedId) {
    return parse(tikv.pdKeys().get(keyOf(feedId))).path("last").asLong();
  }

  void step() {
    if (isIdle() && random.nextInt(stepsBetween) == 0) {
      switch (random.nextInt(5)) {
        case 0, 1 -> toggleAnnex();
        case 2 ->
            ask(JSON.createObjectNode().put("rate", leastRate << random.nextInt(3)), ts -> {});
        default -> backfill();
      }
    }
  }

  /** Returns whether every request is placed, and the filter has all tables. */
  boolean settle() {
    if (isIdle() && absentFrom >= 0) {
      toggleAnnex();
    }
    return isIdle() && absentFrom < 0;
  }

  Requested requested() {
    return new Requested(absences, backfills);
  }

  long placed() {
    return placed;
  }

  private boolean isIdle() {
    long ts = 0;
    for (JsonNode request : parse(tikv.pdKeys().get(key)).path("requests")) {
      ts = request.path("made_ts").asLong() == madeTs ? request.path("placed_ts").asLong() : ts;
    }
    if (ts != 0) {
      history.note("the request is placed at " + ts);
      onPlaced.accept(ts);
      placed++;
      madeTs = IDLE;
    }
    return madeTs == IDLE;
  }

  private void toggleAnnex() {
    ask(
        JSON.createObjectNode()
            .set("rules", JSON.valueToTree(rules(register.database, absentFrom >= 0))),
        ts -> {
          if (absentFrom >= 0) {
            absences.add(
                new Requested.Absence(register.database + "." + Register.ANNEX, absentFrom, ts));
          }
          absentFrom = absentFrom >= 0 ? -1 : ts;
        });
  }

  private void backfill() {
    List<Table> tables = List.copyOf(register.kinds().keySet());
    Table table = tables.get(random.nextInt(tables.size()));
    String name = table.name();
    int kind = Objects.requireNonNull(register.kinds().get(table));
    boolean whole = name.equals("aliases") || random.nextInt(3) == 0;
    long first = whole ? 0 : random.nextLong(Register.IDS / 2);
    long last = whole ? Register.IDS : first + Register.IDS / 3;
    ask(
        JSON.createObjectNode()
            .put("backfill", "`%s`.`%s`".formatted(register.database, name))
            .set("ranges", JSON.valueToTree(whole ? List.of() : List.of(List.of(first, last)))),
        ts ->
            backfills.add(
                new Requested.Backfill(
                    register.database + "." + name,
                    ts,
                    id -> id % 10 == kind && first <= id && id <= last)));
  }

  private void ask(ObjectNode ask, LongConsumer then) {
    history.note("request: " + ask);
    onPlaced = then;
    madeTs = tikv.now();
    tikv.updatePdKey(
        key,
        stored -> {
          ObjectNode log = parse(stored);
          long number = log.path("last").asLong() + 1;
          log.put("last", number)
              .withArray("requests")
              .add(ask.put("number", number).put("made_ts", madeTs).put("placed_ts", 0));
          return log.toString();
        });
  }

  private static String keyOf(String feedId) {
    return "/tideline/feeds/" + feedId;
  }

  private static ObjectNode parse(@Nullable String log) {
    try {
      return (ObjectNode) JSON.readTree(log == null ? NO_REQUESTS : log);
    } catch (JsonProcessingException e) {
      throw new AssertionError("The feed has written no JSON to PD.", e);
    }
  }
}
