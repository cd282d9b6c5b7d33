package io.tideline.source.table;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.format.ChangeFormat;
import io.tideline.source.Failures;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.FeedEventTypes;
import io.tideline.source.event.Progress;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.event.TableBatch;
import io.tideline.source.lifecycle.RunJournal;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.TableCheckpoint;
import io.tideline.state.TableState;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keyed by table name. Passes each change on exactly once, decoded with the schema that held when
 * it committed. State is touched per batch, never per row.
 */
public final class TableOperator<T> extends KeyedProcessFunction<String, FeedEvent, T> {
  public static final OutputTag<Progress> PROGRESS =
      new OutputTag<>("global-checkpoint", FeedEventTypes.PROGRESS);

  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(TableOperator.class);
  private static final int CODECS_KEPT = 4096;

  private record Schema(String name, long ts, boolean ofSnapshot) {
    Schema(String name, long ts) {
      this(name, ts, false);
    }
  }

  private final ChangeFormat<T> format;
  private final Decoding decoding;
  private final RunJournal journal;
  private transient TableState state;
  private transient Map<Schema, TableCodec<T>> codecs;
  private transient Counter rowsDelivered;
  private transient Counter rowsReplayed;
  private transient Counter rowsSkipped;

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  public TableOperator(ChangeFormat<T> format, Decoding decoding, RunJournal journal) {
    this.journal = journal;
    this.decoding = decoding;
    this.format = format;
  }

  @Override
  public void open(OpenContext context) {
    state = new TableState(getRuntimeContext());
    codecs = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
    rowsDelivered = getRuntimeContext().getMetricGroup().counter("rowsDelivered");
    rowsReplayed = getRuntimeContext().getMetricGroup().counter("rowsReplayed");
    rowsSkipped = getRuntimeContext().getMetricGroup().counter("rowsSkipped");
  }

  @Override
  public void processElement(FeedEvent event, Context context, Collector<T> out) throws Exception {
    try {
      process(event, context, out);
    } catch (Exception e) {
      // The sink's writer is chained, so its failures pass here too.
      throw journal.noting(e);
    }
  }

  private void process(FeedEvent event, Context context, Collector<T> out) throws Exception {
    if (event instanceof TableBatch batch) {
      state.save(deliver(batch, state.checkpoint(), out));
    } else if (event instanceof SnapshotBatch batch) {
      Schema schema = new Schema(batch.name(), batch.rows().first().commitTs(), true);
      TableCodec<T> known = codecs.get(schema);
      TableCodec<T> codec = known != null ? known : prepare(schema, batch.definition());
      batch.rows().forEach(row -> codec.convert(row, out::collect));
      rowsDelivered.inc(batch.rows().size());
    } else if (event instanceof Progress progress) {
      context.output(PROGRESS, progress);
    } else {
      state.clear();
    }
  }

  private TableCheckpoint deliver(TableBatch batch, TableCheckpoint from, Collector<T> out)
      throws Exception {
    if (batch.previous().isAfter(from.delivered())) {
      throw incompleteState(
          "Table %s goes on from %s, but its checkpoint stands at %s"
              .formatted(batch.name(), batch.previous(), from.delivered()));
    }
    Position delivered = from.delivered();
    TableCodec<T> codec = null;
    for (RawRow row : batch.rows()) {
      if (!row.position().isAfter(delivered)) {
        rowsReplayed.inc();
        continue;
      }
      if (isSkipped(row.position())) {
        noteSkip(batch.name(), row.position(), delivered);
      } else {
        codec = codec != null ? codec : codecOf(new Schema(batch.name(), from.schemaTs()));
        codec.convert(row, out::collect);
        rowsDelivered.inc();
      }
      delivered = row.position();
    }
    SchemaChange change = batch.change();
    if (change == null || !Position.afterRowsAt(change.commitTs()).isAfter(delivered)) {
      return new TableCheckpoint(delivered, from.schemaTs());
    }
    return apply(change, from.schemaTs(), out);
  }

  private boolean isSkipped(Position row) {
    return !decoding.skippedTxns().isEmpty() && decoding.skippedTxns().contains(row.startTs());
  }

  private void noteSkip(String name, Position row, Position previous) {
    rowsSkipped.inc();
    if (previous.startTs() != row.startTs()) {
      LOG.warn("Skipping the rows of {} in transaction {}, as asked.", name, row.startTs());
    }
  }

  private TableCheckpoint apply(SchemaChange change, long oldSchemaTs, Collector<T> out)
      throws Exception {
    long ts = change.commitTs();
    if (change.ddl() != null) {
      for (Ddl statement : change.ddl().statements(decoding.zone())) {
        format.ddl(ts, statement, out::collect);
      }
    }
    // Replays are dropped undecoded, so no position after this one needs the old snapshot.
    if (oldSchemaTs != TableCheckpoint.NO_SCHEMA) {
      state.pruneSchema(oldSchemaTs);
      codecs.remove(new Schema(change.name(), oldSchemaTs));
    }
    if (change.definition() == null) {
      return new TableCheckpoint(Position.afterRowsAt(ts), TableCheckpoint.NO_SCHEMA);
    }
    state.addSchema(ts, change.definition());
    return new TableCheckpoint(Position.afterRowsAt(ts), ts);
  }

  private TableCodec<T> codecOf(Schema schema) throws Exception {
    TableCodec<T> codec = codecs.get(schema);
    if (codec != null) {
      return codec;
    }
    TableDefinition definition = state.schemaAt(schema.ts());
    if (definition == null) {
      throw incompleteState("Table %s has rows but no schema snapshot".formatted(schema.name()));
    }
    return prepare(schema, definition);
  }

  private TableCodec<T> prepare(Schema schema, TableDefinition definition) {
    if (codecs.size() == CODECS_KEPT) {
      codecs.remove(codecs.keySet().iterator().next());
    }
    TableCodec<T> codec = new TableCodec<>(schema.name(), definition, format, decoding);
    codecs.put(schema, codec);
    return codec;
  }

  private static RuntimeException incompleteState(String problem) {
    return Failures.permanent(
        problem
            + ". The keyed state was not restored with the source's: restore a whole checkpoint or"
            + " savepoint of this feed.");
  }
}
