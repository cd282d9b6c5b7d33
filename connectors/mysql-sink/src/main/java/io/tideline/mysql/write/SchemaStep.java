package io.tideline.mysql.write;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.IndexInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.Failures;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Feed;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Errors;
import io.tideline.mysql.jdbc.Session;
import io.tideline.mysql.progress.NameRow;
import io.tideline.mysql.progress.Parked;
import io.tideline.mysql.progress.Slot;
import io.tideline.mysql.rows.AddedMasks;
import io.tideline.mysql.rows.Backfills;
import io.tideline.mysql.schema.DdlText;
import io.tideline.mysql.schema.Fingerprint;
import io.tideline.mysql.schema.TableReview;
import io.tideline.mysql.schema.TargetTable;
import io.tideline.mysql.schema.Translation;
import io.tideline.tikv.Tso;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies one schema change of a name, once all its earlier rows are in. DDL is not transactional,
 * so each statement is recorded as intended, run, and recorded as done. Runs on a DDL thread.
 */
final class SchemaStep {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaStep.class);

  private final Feed feed;
  private final MysqlSettings settings;
  private final Slot slot;
  private final Session session;
  private final DdlText text;
  private final SchemaChange change;
  private final @Nullable TableInfo before;

  private SchemaStep(
      Feed feed, MysqlSettings settings, Slot slot, Session session, ChangeBatch batch) {
    this.feed = feed;
    this.settings = settings;
    this.slot = slot;
    this.session = session;
    text = new DdlText(session, settings.rules());
    change = Objects.requireNonNull(batch.change());
    before = batch.schema() == null ? null : TableInfo.parse(batch.schema().definition().json());
  }

  /** Returns false if it must be tried again later. */
  static boolean apply(Feed feed, MysqlSettings settings, Slot slot, ChangeBatch batch) {
    try {
      // The server closes a connection that has been idle for long, which is no trouble to report.
      slot.link().retrying(session -> session.execute("DO 0"));
      return slot.link()
          .once(session -> new SchemaStep(feed, settings, slot, session, batch).run());
    } catch (UnfitTableException e) {
      throw Failures.permanent(e.getMessage() + " Then resume the feed.");
    } catch (CodecException e) {
      throw feed.decoding().badTable(batch.name(), e);
    } catch (SQLException e) {
      if (!Errors.mayPass(e)) {
        throw Errors.explained(settings.access(), e).forFlink();
      }
      LOG.warn("A schema change of {} will be tried again: {}", batch.name(), Errors.describe(e));
      return false;
    }
  }

  /**
   * Whether no statement, but the feed's start or a resnapshot, brings the name into the target.
   */
  static boolean opens(SchemaChange change, boolean hadTable) {
    return change.ddl() == null && !change.joint() && (!hadTable || change.bringsRows());
  }

  private boolean run() throws SQLException {
    TableDefinition definition = change.definition();
    List<String> vanishing = vanishingUniqueIndexes();
    boolean opens = definition != null && opens(change, before != null);
    if (change.ddl() == null && !change.joint() && !opens && vanishing.isEmpty()) {
      record(false);
      return true;
    }
    Parked own = Parked.of(change);
    if (Parked.read(session, feed.id()).entrySet().stream()
        .anyMatch(
            other -> !other.getKey().equals(change.name()) && own.mustFollow(other.getValue()))) {
      return false;
    }
    // The session of an earlier attempt keeps this lock until its statement has ended.
    String lock = "tideline " + Fingerprint.digest(feed.id() + change.name());
    if (session.number("SELECT GET_LOCK(?, 0)", lock) != 1) {
      return false;
    }
    NameRow row = NameRow.read(session, feed.id(), change.name(), false);
    boolean done = row.changeTs() >= change.commitTs() || applyLocked(row, opens, vanishing);
    session.number("SELECT RELEASE_LOCK(?)", lock);
    return done;
  }

  private boolean applyLocked(NameRow row, boolean opens, List<String> vanishing)
      throws SQLException {
    TableDefinition definition = change.definition();
    Translation table =
        definition == null
            ? null
            : new Translation(
                definition.database(), definition.json(), settings.rules(), session.server());
    // Two clusters that feed each other would otherwise send a DDL round for ever.
    boolean followsDdl =
        opens
            || !settings.bdrMode()
            || (hasWork(vanishing) && feed.upstream().wasBdrPrimary(change.commitTs()));
    if (followsDdl
        && change.ddl() != null
        && !runAll(change.ddl().statements(ZoneOffset.UTC), row)) {
      return false;
    }
    if (table != null && opens) {
      open(table, row.changeTs() > 0);
    }
    if (table != null && followsDdl) {
      dropIndexes(table, vanishing);
    }
    record(table != null && (followsDdl || change.bringsRows()) && review(table));
    return true;
  }

  private boolean hasWork(List<String> vanishing) {
    Ddl ddl = change.ddl();
    return !vanishing.isEmpty()
        || change.joint()
        || (ddl != null
            && ddl.statements(ZoneOffset.UTC).stream()
                .anyMatch(one -> !settings.rules().admittedSubjects(one).isEmpty()));
  }

  private boolean runAll(List<Ddl> statements, NameRow row) throws SQLException {
    boolean begun = row.intentTs() == change.commitTs();
    for (int step = begun ? row.intentStep() : 0; step < statements.size(); step++) {
      Ddl ddl = statements.get(step);
      if (settings.rules().admittedSubjects(ddl).isEmpty()) {
        continue;
      }
      Fingerprint fingerprint = new Fingerprint(session, text, ddl, feed.id());
      boolean inDoubt = begun && step == row.intentStep() && !row.fingerprint().isEmpty();
      if (inDoubt && fingerprint.isStillRunning()) {
        return false;
      }
      if (!inDoubt || fingerprint.take().equals(row.fingerprint())) {
        runOne(ddl, step, fingerprint);
      }
      round(ddl);
      maskAdded(ddl);
      intend(step + 1, "");
      fingerprint.cleanUp();
    }
    return true;
  }

  private void runOne(Ddl ddl, int step, Fingerprint fingerprint) throws SQLException {
    String translated = text.of(ddl, before);
    if (translated == null) {
      LOG.info("The target needs nothing for a DDL of {}: {}", change.name(), ddl.type());
      return;
    }
    if (ddl.type() != DdlType.CREATE_DATABASE
        && ddl.type() != DdlType.RECOVER_DATABASE
        && ddl.type() != DdlType.DROP_DATABASE) {
      Set<String> databases = new LinkedHashSet<>();
      ddl.subjects().forEach(subject -> databases.add(subject.database()));
      databases.remove(ddl.database());
      for (String database : databases) {
        createIfMissing(database);
      }
      use(ddl.database());
    }
    String sql = fingerprint.prepare(translated);
    intend(step, fingerprint.take());
    boolean zoned =
        convertsTimestamps(ddl) && !feed.decoding().zone().normalized().equals(ZoneOffset.UTC);
    LOG.info("Running a DDL of {} on the target: {}", change.name(), ddl.type());
    try {
      if (zoned) {
        session.update("SET time_zone = ?", feed.decoding().zone().normalized().getId());
      }
      execute(sql);
    } catch (SQLException e) {
      if (Errors.mayPass(e)) {
        throw e;
      }
      onRefusal(ddl, step, e);
    }
    if (zoned) {
      session.execute("SET time_zone = '+00:00'");
    }
  }

  /** Also runs after a crash that may have come between the statement and this. */
  private void round(Ddl ddl) throws SQLException {
    String sql = text.rounding(ddl, before);
    if (sql != null) {
      require(
          sql,
          "round the converted values of " + Names.quoted(ddl.database(), ddl.table()),
          "Mend the cause.");
    }
  }

  private void maskAdded(Ddl ddl) throws SQLException {
    if (before != null
        && (ddl.type() == DdlType.ADD_COLUMN || ddl.type() == DdlType.MULTI_SCHEMA_CHANGE)) {
      Ddl.Subject subject = ddl.subjects().get(0);
      String sql =
          AddedMasks.update(settings.rules().viewOf(subject.database(), subject.table()), before);
      if (sql != null) {
        require(
            sql,
            "mask the added columns of " + Names.quoted(ddl.database(), ddl.table()),
            "Mend the cause.");
      }
    }
  }

  /**
   * TiDB takes some definitions, such as a TEXT with a default, only from a lax session. Where the
   * author's was strict, the same rows give the same result either way.
   */
  private void execute(String sql) throws SQLException {
    if (session.server().isTidb()) {
      // This session writes no rows of a table, so it can stay lax.
      session.setStrict(false);
    }
    session.execute(sql);
  }

  /** Runs a statement of the feed's own, which the table cannot do without. */
  private void require(String sql, String purpose, String remedy) throws SQLException {
    try {
      execute(sql);
    } catch (SQLException e) {
      if (Errors.mayPass(e) || Errors.isOfPrivileges(e)) {
        throw e;
      }
      throw new UnfitTableException(
          "The target refuses to %s: %s. %s".formatted(purpose, Errors.describeDdl(e), remedy));
    }
  }

  /** A view with its former query would give other rows than TiDB's, and no error. */
  private void dropOutdatedView(Ddl ddl) throws SQLException {
    try {
      session.execute("DROP VIEW IF EXISTS " + Names.quoted(ddl.database(), ddl.table()));
    } catch (SQLException e) {
      if (Errors.mayPass(e)) {
        throw e;
      }
      LOG.warn("Its former definition stays in the target: {}.", Errors.describeDdl(e));
    }
  }

  private void onRefusal(Ddl ddl, int step, SQLException e) throws SQLException {
    String problem =
        "The target refuses the DDL of %s (%s) that was committed at %s: %s."
            .formatted(
                Names.quoted(ddl.database(), ddl.table()),
                ddl.type(),
                Tso.describe(change.commitTs()),
                Errors.describeDdl(e));
    // A view holds no rows, and may read what the target does not have.
    if (!ddl.subjects().isEmpty()
        && ddl.subjects().stream().noneMatch(subject -> subject.table().holdsRows())) {
      if (ddl.type() == DdlType.CREATE_VIEW) {
        LOG.warn("{} The target goes without the view.", problem);
        dropOutdatedView(ddl);
      } else {
        LOG.warn("{} The view is left as it is.", problem);
      }
      return;
    }
    // Whatever is changed by hand from here on must not pass for this statement.
    intend(step, "");
    throw new DestinationException(
            problem
                + (Errors.isOfPrivileges(e)
                    ? " Grant what is missing; tideline check lists it."
                    : " Mend the cause, or make the change by hand and leave it out with filter.event-filters."),
            !Errors.isOfPrivileges(e))
        .forFlink();
  }

  /**
   * Readies a table that the feed takes up, or that it sends anew.
   *
   * @param hadName whether the feed has written under this name before, and so owns what it left
   *     there
   */
  private void open(Translation table, boolean hadName) throws SQLException {
    String sql = text.create(table);
    if (sql == null) {
      if (hadName && change.bringsRows() && new Backfills(settings).mirrors(table.view())) {
        // A task that has been replaced must change nothing.
        intend(0, "");
        LOG.info("Emptying {} in the target, as its rows are sent anew.", change.name());
        session.execute("TRUNCATE TABLE " + table.name().quoted());
      }
      return;
    }
    use(table.name().database());
    require(
        sql,
        "create table " + table.name().quoted(),
        "Create it there by hand in a form that fits, or leave it out of the filter.");
  }

  /** Returns whether the table has rows that its load will meet. */
  private boolean review(Translation table) throws SQLException {
    TargetTable target = TargetTable.read(session, table.name());
    if (target == null && !change.bringsRows()) {
      return false;
    }
    List<String> errors =
        target == null
            ? List.of("is missing in the target. Create it there.")
            : TableReview.of(table, target).errors();
    if (!errors.isEmpty()) {
      throw new UnfitTableException("Table " + table.name().quoted() + " " + errors.get(0));
    }
    if (!change.bringsRows() || !TargetTable.hasRows(session, table.name())) {
      return false;
    }
    if (table.view().identity().length == 0) {
      throw new UnfitTableException(
          "Table %s has rows in the target and no key, so loading it would double them. Empty it there."
              .formatted(table.name().quoted()));
    }
    LOG.warn(
        "Table {} has rows in the target. The load overwrites them by key, and those that TiDB lacks stay.",
        change.name());
    return true;
  }

  /**
   * TiDB stops enforcing a unique index some steps before it announces the drop, and rows that
   * break it can commit in between. So the target's goes at the first step.
   */
  private List<String> vanishingUniqueIndexes() {
    if (before == null || change.definition() == null || change.ddl() != null || change.joint()) {
      return List.of();
    }
    List<IndexInfo> left =
        TableInfo.parse(change.definition().json()).indexes().stream()
            .filter(IndexInfo::isPublic)
            .toList();
    return before.indexes().stream()
        .filter(
            index ->
                index.isPublic()
                    && index.unique()
                    && left.stream()
                        .noneMatch(
                            other ->
                                other.id() == index.id()
                                    || other.name().equalsIgnoreCase(index.name())))
        .map(IndexInfo::name)
        .toList();
  }

  private void dropIndexes(Translation translation, List<String> names) throws SQLException {
    TableName table = translation.name();
    for (String name : names) {
      TargetTable target = TargetTable.read(session, table);
      if (target != null && target.hasIndex(name)) {
        // A task that has been replaced must change nothing.
        intend(0, "");
        require(
            DdlText.dropIndex(translation, target, name),
            "drop index %s of %s, as TiDB has".formatted(Names.quoted(name), table.quoted()),
            "Drop it there by hand.");
      }
    }
  }

  /**
   * Such a conversion reads or writes local time, so the feed's zone stands in for the author's.
   */
  private boolean convertsTimestamps(Ddl ddl) {
    return before != null
        && DdlText.mayConvert(ddl)
        && before.rowColumns().stream()
            .anyMatch(
                column -> isTimestamp(column) != isTimestamp(before.twinOf(column).orElse(column)));
  }

  private static boolean isTimestamp(ColumnInfo column) {
    return column.type().sqlType() == SqlType.TIMESTAMP;
  }

  private void use(String database) throws SQLException {
    createIfMissing(database);
    session.execute("USE " + Names.quoted(database));
  }

  /** Creates a database that had no captured table when the feed began. */
  private void createIfMissing(String database) throws SQLException {
    if (session.number("SELECT 1 FROM information_schema.schemata WHERE schema_name = ?", database)
        != 1) {
      session.execute(
          "CREATE DATABASE IF NOT EXISTS " + Names.quoted(database) + " COLLATE utf8mb4_bin");
    }
  }

  private void intend(int step, String fingerprint) throws SQLException {
    slot.commitOn(
        session,
        unused ->
            NameRow.intend(
                session, feed.id(), change.name(), change.commitTs(), step, fingerprint));
  }

  private void record(boolean hadRows) throws SQLException {
    slot.commitOn(
        session,
        unused -> {
          NameRow.pass(session, feed.id(), change.name(), change.commitTs());
          if (change.bringsRows()) {
            NameRow.beginLoad(session, feed.id(), change.name(), change.commitTs() + 1, hadRows);
          }
        });
  }
}
