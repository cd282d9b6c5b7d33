package io.tideline.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.Decoding;
import io.tideline.core.Failures;
import io.tideline.core.delivery.BatchDecoder;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.Recent;
import io.tideline.core.rules.EventKinds;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.formats.Protocols;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.Protocol;
import io.tideline.formats.simple.Simple;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.route.TopicRoute;
import io.tideline.state.Position;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns a feed's changes into Kafka messages, as its settings ask. Belongs to one thread. */
public final class MessageFormat implements Encoder<ChangeBatch> {
  private final SinkSettings settings;
  private final ZoneId zone;
  private final Topics topics;
  private final Newcomers newcomers;
  private final Protocol protocol;
  private final Buffers buffers = new Buffers();
  private final BatchDecoder<KafkaMessage> decoder;

  /** Null unless the protocol is simple. */
  private final @Nullable Bootstraps bootstraps;

  public MessageFormat(
      SinkSettings settings, Decoding decoding, Topics topics, Newcomers newcomers) {
    this.settings = settings;
    this.topics = topics;
    this.newcomers = newcomers;
    zone = decoding.zone();
    protocol = Protocols.of(settings.format(), zone, settings.client().dialTimeout());
    decoder =
        new BatchDecoder<>(
            (database, table, existing, out) -> forTable(database, table, existing),
            settings.rules(),
            decoding,
            Recent.TABLES);
    bootstraps =
        protocol instanceof Simple simple
            ? new Bootstraps(
                settings.bootstraps(),
                (table, out) -> bootstrap(simple, table, out),
                System::nanoTime)
            : null;
  }

  public Protocol protocol() {
    return protocol;
  }

  @Override
  public void encode(ChangeBatch batch, Consumer<KafkaMessage> out) {
    encode(batch, row -> {}, out);
  }

  /**
   * @param beforeRow hears of each row just before it is encoded
   */
  public void encode(ChangeBatch batch, Consumer<Position> beforeRow, Consumer<KafkaMessage> out) {
    Consumer<KafkaMessage> rows =
        bootstraps == null || batch.rows().isEmpty() ? out : bootstraps.amongRows(batch, out);
    decoder.decode(
        batch,
        row -> {
          beforeRow.accept(row);
          return rows;
        });
    SchemaChange change = batch.change();
    if (change == null) {
      return;
    }
    TableDefinition table = change.definition();
    if (table != null
        && batch.schema() == null
        && change.ddl() == null
        && !change.joint()
        && newcomers.isAfterSubmission(change.commitTs())) {
      // The filter has taken it in.
      TopicRoute route = settings.routes().routesOf(List.of(table)).get(0);
      if (route.isDerived()) {
        newcomers.admit(route, change.commitTs());
      }
    }
    if (bootstraps == null) {
      announce(batch, change, out);
      return;
    }
    bootstraps.beforeChange(batch, out);
    List<TopicRoute> told = announce(batch, change, out);
    bootstraps.afterChange(batch, change, describes(change, told), out);
  }

  /**
   * Has the simple protocol go on from a restored checkpoint.
   *
   * @param allTables gives the tables whose bootstraps this writer owes at a job's start; may block
   */
  public void resume(Supplier<Collection<TableDefinition>> allTables) {
    if (bootstraps != null) {
      bootstraps.markRestored(allTables);
    }
  }

  @Override
  public void flush(boolean endOfInput, Consumer<KafkaMessage> out) {
    if (bootstraps != null && endOfInput) {
      bootstraps.beforeEnd(out);
    } else if (bootstraps != null) {
      bootstraps.beforeCheckpoint(out);
    }
  }

  /** Ends the feed if the table is unfit. */
  public TablePlan planOf(String database, TableInfo table) {
    try {
      return TablePlan.of(settings, database, table);
    } catch (UnfitTableException e) {
      throw Failures.permanent(e.getMessage() + " Then resume the feed.");
    }
  }

  public TableEncoder<KafkaMessage> forTable(String database, TableInfo table, boolean existing) {
    TablePlan plan = planOf(database, table);
    Topic topic = topics.get(plan.route());
    return new TableSender(
        settings, plan, topic, protocol.forTable(plan.view(), topic.name()), buffers, existing);
  }

  public void ddl(long commitTs, Ddl ddl, Consumer<KafkaMessage> out) {
    ddl(commitTs, ddl, null, out);
  }

  /** Returns the routes that the change's last statement went to. */
  private List<TopicRoute> announce(
      ChangeBatch batch, SchemaChange change, Consumer<KafkaMessage> out) {
    if (change.ddl() == null) {
      return List.of();
    }
    List<TopicRoute> told = List.of();
    TableDefinition before = batch.schema() == null ? null : batch.schema().definition();
    for (Ddl statement : change.ddl().statements(zone)) {
      told = ddl(change.commitTs(), statement, before, out);
      if (statement.subjects().size() == 1 && !change.ddl().following().isEmpty()) {
        Ddl.Subject made = statement.subjects().get(0);
        before = new TableDefinition(made.database(), made.json().getBytes(UTF_8), List.of());
      }
    }
    return told;
  }

  /** Whether the topic of a change's table has had its new schema in a DDL message. */
  private boolean describes(SchemaChange change, List<TopicRoute> told) {
    TableDefinition table = change.definition();
    if (table == null || change.ddl() == null) {
      return false;
    }
    List<Ddl> statements = change.ddl().statements(zone);
    TableInfo info = TableInfo.parse(table.json());
    return told.contains(settings.routes().routeOf(info.sourceName(table.database())))
        && statements.get(statements.size() - 1).subjects().stream()
            .anyMatch(
                subject ->
                    subject.database().equals(table.database())
                        && subject.table().name().equals(info.name()));
  }

  private List<TopicRoute> ddl(
      long commitTs, Ddl ddl, @Nullable TableDefinition before, Consumer<KafkaMessage> out) {
    if (ddl.type().namesTable() && settings.routes().derivesTopics()) {
      ddl.subjects().stream()
          .map(subject -> settings.routes().routeOf(subject.table().sourceName(subject.database())))
          .filter(TopicRoute::isDerived)
          .distinct()
          .forEach(route -> newcomers.admit(route, commitTs));
    }
    List<TopicRoute> routes = routesOf(ddl);
    List<Payload> payloads = routes.isEmpty() ? List.of() : protocol.ddl(commitTs, ddl, before);
    for (Payload payload : payloads) {
      for (Topic topic : routes.stream().map(topics::get).distinct().toList()) {
        SizeLimit limit = new SizeLimit(settings.client(), topic);
        if (!limit.admits(payload)) {
          throw Failures.permanent(
              "The DDL of %s.%s at commit ts %d %s, or leave it out with filter.event-filters, and resume the feed."
                  .formatted(ddl.database(), ddl.table(), commitTs, limit.complaint(payload)));
        }
        send(payload, topic, protocol.broadcastsDdl(), out);
      }
    }
    return routes;
  }

  private void bootstrap(Simple simple, TableDefinition table, Consumer<KafkaMessage> out) {
    TableName source = TableInfo.parse(table.json()).sourceName(table.database());
    Topic topic = topics.get(settings.routes().routeOf(source));
    Payload payload = simple.bootstrap(table);
    SizeLimit limit = new SizeLimit(settings.client(), topic);
    if (!limit.admits(payload)) {
      throw Failures.permanent(
          "The schema of %s %s, and resume the feed."
              .formatted(source.quoted(), limit.complaint(payload)));
    }
    send(payload, topic, settings.bootstraps().allPartitions(), out);
  }

  private static void send(
      Payload payload, Topic topic, boolean toAllPartitions, Consumer<KafkaMessage> out) {
    for (int partition = 0; partition < (toAllPartitions ? topic.partitions() : 1); partition++) {
      out.accept(new KafkaMessage(topic.name(), partition, payload.key(), payload.value()));
    }
  }

  /** A rename is routed by its tables' old names. */
  private List<TopicRoute> routesOf(Ddl ddl) {
    if (!settings.topics().sendDdl()
        || (settings.format().compatible() && !EventKinds.isSentByTicdc(ddl.type()))) {
      return List.of();
    }
    String own = settings.topics().ddlTopic();
    return settings.rules().admittedSubjects(ddl).stream()
        .map(
            subject ->
                own == null
                    ? settings.routes().routeOf(subject.formerSource())
                    : TopicRoute.to(own))
        .toList();
  }
}
