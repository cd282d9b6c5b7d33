package io.tideline.simulator;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.varchar;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Kvrpcpb;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** A strict cluster with one table, anew for each test, and views of what it serves. */
@Timeout(60)
abstract class SimulatorCase {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  SimulatedCluster sim;
  Wire wire;
  Table table;

  @BeforeEach
  void start() {
    start(SimulatedCluster.builder());
  }

  private void start(SimulatedCluster.Builder options) {
    sim = options.stores(1).pdMembers(2).resolvedTsInterval(Duration.ofMillis(10)).start();
    wire = new Wire(sim);
    table = sim.createTable(spec("test", "t"));
  }

  @AfterEach
  void stop() {
    wire.close();
    sim.close();
  }

  void restart(SimulatedCluster.Builder options) {
    stop();
    start(options);
  }

  static TableSpec spec(String database, String name) {
    return TableSpec.table(database, name, bigint("id").primaryKey(), varchar("v", 400));
  }

  long insert(Table into, long... ids) {
    Transaction transaction = sim.begin();
    LongStream.of(ids).forEach(id -> transaction.insert(into, id, "row " + id));
    return transaction.commit();
  }

  static KeyRange rangeOf(Table of) {
    return of.ranges().get(0);
  }

  static long idOf(ByteString key) {
    return key.asReadOnlyByteBuffer().getLong(key.size() - Long.BYTES) ^ Long.MIN_VALUE;
  }

  /** The row ids that a read finds under a physical id. */
  List<Long> stored(long physicalId, long version) {
    return wire.scan(Keys.records(physicalId), version).stream()
        .map(pair -> idOf(pair.getKey()))
        .toList();
  }

  /** What a feed from a ts sends for a physical id, in commit order, as in "PUT 7". */
  List<String> fed(long physicalId, long checkpointTs) {
    return wire.changesAfter(Keys.records(physicalId), checkpointTs).stream()
        .sorted(Comparator.comparingLong(Cdcpb.Row::getCommitTs))
        .map(row -> row.getOpType() + " " + idOf(row.getKey()))
        .toList();
  }

  /** A table's JSON in the meta keys; a missing node if there is none. */
  JsonNode definition(String name, long version) {
    return wire.scan(Keys.CATALOG, version).stream()
        .map(pair -> json(pair.getValue()))
        .filter(json -> json.at("/name/O").asText().equals(name))
        .findFirst()
        .orElse(MAPPER.missingNode());
  }

  /** The physical ids that the meta keys give a table. */
  List<Long> physicalIds(String name, long version) {
    JsonNode definition = definition(name, version);
    JsonNode partitions = definition.at("/partition/definitions");
    if (partitions.isArray()) {
      return partitions.findValues("id").stream().map(JsonNode::asLong).toList();
    }
    return definition.isMissingNode() ? List.of() : List.of(definition.get("id").asLong());
  }

  /** The only job in the job table. */
  JsonNode job(long version) {
    List<Kvrpcpb.KvPair> rows = wire.scan(rangeOf(sim.jobTable()), version);
    assertThat(rows).hasSize(1);
    return jobIn(rows.get(0).getValue());
  }

  static JsonNode jobIn(ByteString row) {
    String text = row.toString(ISO_8859_1);
    return json(row.substring(text.indexOf("{\"id\"")));
  }

  /** Runs a job's remaining steps and returns the schema state in its row after each. */
  List<Integer> statesOf(DdlJob job) {
    List<Integer> states = new ArrayList<>();
    while (!job.isDone()) {
      states.add(job(job.step()).get("schema_state").asInt());
    }
    return states;
  }

  /** The ledger's changes above a ts, as in "t 7:old>new". */
  List<String> ledgerAfter(long ts) {
    return sim.ledger().changes().stream()
        .filter(change -> change.commitTs() > ts)
        .map(
            change ->
                "%s %s:%s>%s"
                    .formatted(
                        change.table(),
                        (change.after() == null ? change.before() : change.after()).get("id"),
                        change.before() == null ? "" : change.before().get("v"),
                        change.after() == null ? "" : change.after().get("v")))
        .toList();
  }

  static JsonNode json(ByteString bytes) {
    try {
      return MAPPER.readTree(bytes.toByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
