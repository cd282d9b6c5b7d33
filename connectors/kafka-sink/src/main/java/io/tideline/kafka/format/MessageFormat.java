package io.tideline.kafka.format;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.Failures;
import io.tideline.core.delivery.BatchDecoder;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.Decoding;
import io.tideline.core.delivery.Recent;
import io.tideline.core.rules.EventKinds;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.formats.Protocols;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.Protocol;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.route.TopicRoute;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;

/** Turns a feed's changes into Kafka messages, as its settings ask. Belongs to one thread. */
public final class MessageFormat {
  private final SinkSettings settings;
  private final ZoneId zone;
  private final Topics topics;
  private final Newcomers newcomers;
  private final Protocol protocol;
  private final Buffers buffers = new Buffers();
  private final BatchDecoder<KafkaMessage> decoder;

  public MessageFormat(
      SinkSettings settings, Decoding decoding, Topics topics, Newcomers newcomers) {
    this.settings = settings;
    this.topics = topics;
    this.newcomers = newcomers;
    zone = decoding.zone();
    protocol = Protocols.of(settings.format(), zone, settings.client().dialTimeout());
    decoder =
        new BatchDecoder<>(
            (database, table, existing, out) -> forTable(database, table), decoding, Recent.TABLES);
  }

  public void encode(ChangeBatch batch, Consumer<KafkaMessage> out) {
    decoder.decode(batch, row -> out);
    SchemaChange change = batch.change();
    if (change != null && change.ddl() != null) {
      change.ddl().statements(zone).forEach(statement -> ddl(change.commitTs(), statement, out));
    }
  }

  public TableEncoder<KafkaMessage> forTable(String database, TableInfo table) {
    TablePlan plan;
    try {
      plan = TablePlan.of(settings, database, table);
    } catch (UnfitTableException e) {
      throw Failures.permanent(e.getMessage() + " Then resume the feed.");
    }
    Topic topic = topics.get(plan.route());
    return new TableSender(
        settings, plan, topic, protocol.forTable(plan.view(), topic.name()), buffers);
  }

  public void ddl(long commitTs, Ddl ddl, Consumer<KafkaMessage> out) {
    if (ddl.type().namesTable() && settings.routes().derivesTopics()) {
      ddl.subjects().stream()
          .map(subject -> settings.routes().routeOf(subject.database(), subject.table().name()))
          .filter(TopicRoute::isDerived)
          .distinct()
          .forEach(route -> newcomers.admit(route, commitTs));
    }
    List<TopicRoute> routes = routesOf(ddl);
    Payload payload = routes.isEmpty() ? null : protocol.ddl(commitTs, ddl);
    if (payload == null) {
      return;
    }
    for (Topic topic : routes.stream().map(topics::get).distinct().toList()) {
      SizeLimit limit = new SizeLimit(settings.client(), topic);
      if (!limit.admits(payload)) {
        throw Failures.permanent(
            "The DDL of %s.%s at commit ts %d %s, or leave it out with filter.event-filters, and resume the feed."
                .formatted(ddl.database(), ddl.table(), commitTs, limit.complaint(payload)));
      }
      for (int partition = 0;
          partition < (protocol.broadcastsDdl() ? topic.partitions() : 1);
          partition++) {
        out.accept(new KafkaMessage(topic.name(), partition, payload.key(), payload.value()));
      }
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
                    ? settings.routes().routeOf(subject.formerDatabase(), subject.formerTable())
                    : TopicRoute.to(own))
        .toList();
  }
}
