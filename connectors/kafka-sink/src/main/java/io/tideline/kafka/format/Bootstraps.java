package io.tideline.kafka.format;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.TableSchema;
import io.tideline.kafka.config.BootstrapSettings;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one writer sends a table's schema in the simple protocol. A schema precedes its
 * rows, for a consumer that reads from the start, and follows them, for one that joins among them.
 *
 * <p>Nothing here is checkpointed. Bootstraps share the rows' Kafka transaction, and a new writer
 * counts no schema as sent.
 */
final class Bootstraps {
  /** How long after a table's last row its schema is still repeated, as in TiCDC. */
  private static final long ACTIVE_NANOS = Duration.ofMinutes(30).toNanos();

  /** Makes and sends the bootstrap messages of a table. */
  interface Sender {
    void send(TableDefinition table, Consumer<KafkaMessage> out);
  }

  private final BootstrapSettings settings;
  private final Sender sender;
  private final LongSupplier nanoTime;
  private final Map<String, Table> streaming = new HashMap<>();

  /**
   * Tables whose existing rows pass through this writer. Their later DDL may go to another, so they
   * are forgotten as soon as the rows stop.
   */
  private final Map<String, Table> loading = new HashMap<>();

  private boolean restored;
  private @Nullable Supplier<Collection<TableDefinition>> owedAtStart;

  Bootstraps(BootstrapSettings settings, Sender sender, LongSupplier nanoTime) {
    this.settings = settings;
    this.sender = sender;
    this.nanoTime = nanoTime;
  }

  /**
   * Notes that an earlier writer may have sent rows that no bootstrap has followed yet.
   *
   * @param allTables stands in for the definitions that a first start begins with, and a restore
   *     does not
   */
  void markRestored(Supplier<Collection<TableDefinition>> allTables) {
    restored = true;
    owedAtStart = settings.atStart() ? allTables : null;
  }

  /** An output for the rows of a batch that has some, which puts bootstraps among them. */
  Consumer<KafkaMessage> amongRows(ChangeBatch batch, Consumer<KafkaMessage> out) {
    long now = nanoTime.getAsLong();
    Table table = tableOf(batch, now, out);
    table.activeUntil = now + ACTIVE_NANOS;
    table.due |= table.isOld(now);
    return row -> {
      if (table.due || (settings.enabled() && table.rowsSince >= settings.rows())) {
        table.send(now, out);
      }
      table.rowsSince++;
      out.accept(row);
    };
  }

  /** Follows the last rows of a schema with it, since a batch's change is about to replace it. */
  void beforeChange(ChangeBatch batch, Consumer<KafkaMessage> out) {
    Table table = streaming.get(batch.name());
    if (table != null) {
      table.followRows(nanoTime.getAsLong(), out);
    } else if (restored && settings.enabled() && batch.schema() != null) {
      sender.send(batch.schema().definition(), out);
    }
  }

  /**
   * @param described whether a DDL message has brought the new schema to the table's topic
   */
  void afterChange(
      ChangeBatch batch, SchemaChange change, boolean described, Consumer<KafkaMessage> out) {
    Table old = streaming.remove(batch.name());
    TableDefinition definition = change.definition();
    if (definition == null) {
      return;
    }
    long now = nanoTime.getAsLong();
    Table table = new Table(new TableSchema(change.commitTs(), definition), now);
    TableSchema before = batch.schema();
    if (before == null && change.ddl() == null && !change.joint()) {
      // The feed begins with this table.
      table.due = settings.enabled();
      if (settings.atStart()) {
        table.send(now, out);
      }
    } else if (settings.enabled()) {
      table.due = true;
    } else {
      // A step inside a DDL job, or a rename to another topic, leaves no other way to the schema.
      table.due =
          !described
              && (before == null
                  || (old != null && old.due)
                  || version(before.definition()) != version(definition));
    }
    if (old != null) {
      table.sentAt = old.sentAt;
      table.activeUntil = old.activeUntil;
    }
    streaming.put(batch.name(), table);
  }

  /** Sends what no row has brought about. Must precede each of Flink's checkpoints. */
  void beforeCheckpoint(Consumer<KafkaMessage> out) {
    if (owedAtStart != null) {
      owedAtStart.get().forEach(table -> sender.send(table, out));
      owedAtStart = null;
    }
    long now = nanoTime.getAsLong();
    loading.values().removeIf(table -> table.rowsSince == 0);
    for (Table table : loading.values()) {
      table.followRows(now, out);
      table.rowsSince = 0;
    }
    for (Iterator<Table> tables = streaming.values().iterator(); tables.hasNext(); ) {
      Table table = tables.next();
      if (!settings.enabled()) {
        // After a restore, nothing would tell that this schema is still owed.
        if (table.due) {
          table.send(now, out);
        }
        tables.remove();
      } else if (now - table.activeUntil >= 0) {
        table.followRows(now, out);
        tables.remove();
      } else if (table.isOld(now)) {
        table.send(now, out);
      }
    }
  }

  /** Follows all rows with their schemas, since this writer may never get to repeat them. */
  void beforeEnd(Consumer<KafkaMessage> out) {
    beforeCheckpoint(out);
    long now = nanoTime.getAsLong();
    streaming.values().forEach(table -> table.followRows(now, out));
  }

  private Table tableOf(ChangeBatch batch, long now, Consumer<KafkaMessage> out) {
    TableSchema schema = Objects.requireNonNull(batch.schema());
    Map<String, Table> tables = batch.existing() ? loading : streaming;
    Table table = tables.get(batch.name());
    if (table != null && batch.existing() && table.schema.ts() != schema.ts()) {
      table.followRows(now, out);
      table = null;
    }
    if (table == null) {
      table = new Table(schema, now);
      // No DDL describes existing rows, so they get a bootstrap even if those are turned off.
      table.due = settings.enabled() || batch.existing();
      tables.put(batch.name(), table);
    }
    return table;
  }

  private static long version(TableDefinition table) {
    return TableInfo.parse(table.json()).updateTs();
  }

  /** One version of a table. */
  private final class Table {
    final TableSchema schema;

    /** Whether the next row must be preceded by a bootstrap. */
    boolean due;

    long rowsSince;
    long sentAt;
    long activeUntil;

    Table(TableSchema schema, long now) {
      this.schema = schema;
      sentAt = now;
      activeUntil = now;
    }

    boolean isOld(long now) {
      return settings.enabled() && now - sentAt >= settings.interval().toNanos();
    }

    void followRows(long now, Consumer<KafkaMessage> out) {
      if (settings.enabled() && rowsSince > 0) {
        send(now, out);
      }
    }

    void send(long now, Consumer<KafkaMessage> out) {
      sender.send(schema.definition(), out);
      due = false;
      rowsSince = 0;
      sentAt = now;
    }
  }
}
