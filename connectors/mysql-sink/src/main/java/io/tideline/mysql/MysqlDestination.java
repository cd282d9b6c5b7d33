package io.tideline.mysql;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.destination.Copy;
import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.Finding;
import io.tideline.core.destination.Findings;
import io.tideline.core.destination.Review;
import io.tideline.core.destination.Upstream;
import io.tideline.core.settings.CredentialException;
import io.tideline.mysql.check.Inspection;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Errors;
import io.tideline.mysql.jdbc.Link;
import io.tideline.mysql.jdbc.Session;
import io.tideline.mysql.progress.FeedRow;
import io.tideline.mysql.progress.ProgressTables;
import io.tideline.mysql.rows.Backfills;
import io.tideline.mysql.schema.Fingerprint;
import io.tideline.mysql.verify.MysqlCopy;
import io.tideline.mysql.write.MysqlSink;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A copy of the feed's tables in MySQL, MariaDB or TiDB. */
final class MysqlDestination implements Destination {
  private interface Questions {
    void ask(Inspection inspection) throws SQLException;
  }

  private final MysqlSettings settings;

  MysqlDestination(MysqlSettings settings) {
    this.settings = settings;
  }

  @Override
  public String name() {
    return "MySQL";
  }

  @Override
  public List<String> notes() {
    return settings.notes();
  }

  @Override
  public Map<String, String> effectiveSettings() {
    return settings.effective();
  }

  @Override
  public Review check(Collection<TableDefinition> tables, Duration gcTtl) {
    return new Review(
        inspect(
            inspection -> {
              inspection.server();
              inspection.privileges(tables);
              inspection.tables(tables, Inspection.Load.OVERWRITES);
            }),
        "TARGET",
        table -> Names.quoted(table.database(), TableInfo.parse(table.json()).name()));
  }

  /** A restore asks nothing here: the job checks the target, and waits for one that is away. */
  @Override
  public boolean emptiesToBackfill(TableDefinition table) {
    return new Backfills(settings).reloadsToBackfill(table);
  }

  @Override
  public @Nullable String refusalOfRanges() {
    return settings.wholeTransactions()
        ? "transaction-atomicity=table needs a table's changes in one place"
        : null;
  }

  @Override
  public DestinationSink prepare(Feed feed, Start start, Consumer<String> warnings)
      throws DestinationException {
    if (start != Start.RESTORE) {
      requireFit(feed, start, warnings);
    }
    return new MysqlSink(name(), feed, settings);
  }

  @Override
  public Copy openCopy(Copy.Request request)
      throws DestinationException, InterruptedException, TimeoutException {
    return MysqlCopy.open(settings.access(), request);
  }

  @Override
  public boolean remove(String feedId) throws DestinationException {
    return cleanUp(
        session -> {
          Fingerprint.dropMarkers(session, feedId);
          return ProgressTables.remove(session, feedId);
        });
  }

  @Override
  public void withdraw(String feedId, long epoch) throws DestinationException {
    cleanUp(session -> ProgressTables.withdraw(session, feedId, epoch));
  }

  private boolean cleanUp(Link.Call<Boolean> removal) throws DestinationException {
    try (Session session = Session.open(settings.access(), settings.access().readTimeout())) {
      return removal.run(session);
    } catch (SQLException e) {
      throw new DestinationException(
          "The feed's rows stay in the target's database %s. %s"
              .formatted(
                  ProgressTables.DATABASE, Errors.explained(settings.access(), e).getMessage()),
          false);
    }
  }

  private void requireFit(Feed feed, Start start, Consumer<String> warnings)
      throws DestinationException {
    Upstream upstream = feed.upstream();
    Collection<TableDefinition> tables = upstream.tablesAt(upstream.firstPosition());
    Inspection.Load load =
        start == Start.NEW_WITH_ROWS_BY_DEFAULT
            ? Inspection.Load.BY_DEFAULT
            : upstream.loadsAtStart() ? Inspection.Load.OVERWRITES : Inspection.Load.NONE;
    for (Finding finding :
        inspect(
            inspection -> {
              Session session = inspection.session();
              inspection.server();
              FeedRow row = ProgressTables.exist(session) ? FeedRow.read(session, feed.id()) : null;
              String refusal = row == null ? null : row.refusalOf(feed.id(), upstream.clusterId());
              if (refusal != null) {
                inspection.findings().error("Target", refusal);
              }
              inspection.tables(tables, load);
              if (inspection.findings().list().stream()
                  .noneMatch(found -> found.level() == Finding.Level.ERROR)) {
                ProgressTables.create(session);
              }
            })) {
      if (finding.level() == Finding.Level.ERROR) {
        throw new DestinationException(finding.text(), true);
      }
      if (finding.level() == Finding.Level.WARNING) {
        warnings.accept(finding.text());
      }
    }
  }

  private List<Finding> inspect(Questions questions) {
    Findings findings = new Findings();
    try (Session session = Session.open(settings.access(), settings.access().readTimeout())) {
      questions.ask(new Inspection(session, settings, findings));
    } catch (SQLException e) {
      findings.error("Target", String.valueOf(Errors.explained(settings.access(), e).getMessage()));
    } catch (CredentialException e) {
      findings.error("Target", String.valueOf(e.getMessage()));
    }
    return findings.list();
  }
}
