package io.tideline.mysql.rows;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.Handles;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.Decoding;
import io.tideline.core.Failures;
import io.tideline.core.rules.RowEvents;
import io.tideline.core.rules.TableView;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Errors;
import io.tideline.mysql.jdbc.Session;
import io.tideline.state.RawRow;
import io.tideline.tikv.Tso;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Writes changes of one version of a table. Many rows go in one statement. If such a statement is
 * refused, or finds too few rows, the caller rolls back and writes the rows singly, which either
 * succeeds or names the row at fault. Thread-safe.
 */
public final class TableWriter {
  /** Rows that were sent together must be rolled back, and sent singly. */
  public static final class BatchRefused extends SQLException {
    private static final long serialVersionUID = 1L;

    BatchRefused() {
      super("A batch of rows was refused.");
    }
  }

  /** For a statement of over 128 KiB the driver allocates a buffer of 1 MiB each time. */
  private static final int STATEMENT_BYTES = 96 << 10;

  private static final String OVERWRITE =
      "Repair the row there, or set safe-mode=true in the sink URI to overwrite it, and resume the feed";

  private final String name;
  private final TableView view;
  private final Decoding decoding;
  private final RowDecoder decoder;
  private final RowStatements ofAllColumns;
  private final GeneratedColumns generated;
  private final Lanes lanes;
  private final Backfills backfills;
  private final boolean overwrites;

  public TableWriter(
      String name, TableDefinition definition, MysqlSettings settings, Decoding decoding) {
    this.name = name;
    this.decoding = decoding;
    try {
      byte[] json = definition.json();
      TableInfo table = TableInfo.parse(json);
      view = settings.rules().viewOf(definition.database(), table);
      decoder = view.decoder(ZoneOffset.UTC);
      lanes = new Lanes(table, MetaJson.parse(json, "a table definition"));
    } catch (CodecException e) {
      throw decoding.badTable(name, e);
    } catch (UnfitTableException e) {
      throw Failures.permanent(e.getMessage() + " Then resume the feed.");
    }
    ofAllColumns = new RowStatements(view, Set.of());
    generated = new GeneratedColumns(view);
    backfills = new Backfills(settings);
    // A filter on row events makes the target differ on purpose.
    overwrites =
        settings.safeMode() || !settings.rules().eventsOf(view.source()).equals(RowEvents.ALL);
  }

  public String name() {
    return name;
  }

  public int laneOf(RawRow change) {
    return lanes.of(change);
  }

  public boolean isKeyless() {
    return ofAllColumns.isKeyless();
  }

  /**
   * @param byLane the changes of each lane, in their order
   */
  public void change(Session session, Collection<List<RawRow>> byLane, boolean singly)
      throws SQLException {
    RowStatements statements = statementsFor(session);
    NetChanges net = new NetChanges();
    for (List<RawRow> lane : byLane) {
      if (isKeyless()) {
        net.addKeyless(lane);
      } else {
        net.add(lane, overwrites, this::looksSame);
      }
    }
    if (!overwrites) {
      net.sortByKey();
    }
    send(
        session,
        statements.delete(session.server()),
        net.deletes(),
        overwrites ? 0 : 1,
        singly || isKeyless());
    if (overwrites) {
      send(session, statements.replace(), net.updates(), 0, singly);
    } else if (singly || !statements.canUpsert(session.server())) {
      send(session, statements.update(), net.updates(), 1, true);
    } else {
      send(session, statements.upsert(), net.updates(), 2, false);
    }
    send(
        session, overwrites ? statements.replace() : statements.insert(), net.inserts(), 0, singly);
  }

  /**
   * @param ontoRows whether the table may hold some of these existing rows already
   */
  public void load(Session session, List<RawRow> rows, boolean ontoRows, boolean singly)
      throws SQLException {
    RowStatements statements = statementsFor(session);
    send(
        session,
        ontoRows || overwrites ? statements.replace() : statements.insert(),
        rows.stream()
            .map(row -> new NetChanges.Image(row.position(), Objects.requireNonNull(row.value())))
            .toList(),
        0,
        singly);
  }

  /** Deletes the rows that a page of a backfill replaces. */
  public void clear(Session session, Handles range) throws SQLException {
    for (String sql : backfills.deletions(view, range)) {
      try {
        session.execute(sql);
      } catch (SQLException e) {
        throw unlessOfSchema(e);
      }
    }
  }

  /** Whether a failure, of a statement or of TiDB's COMMIT, calls for sending the rows singly. */
  public static boolean isOfSomeRow(SQLException e) {
    return e instanceof BatchRefused || Errors.isOfValues(e);
  }

  /**
   * @param found what the target must count for each row; zero for anything
   */
  private void send(
      Session session,
      RowStatements.Shape shape,
      List<NetChanges.Image> rows,
      int found,
      boolean singly)
      throws SQLException {
    long packetBytes = session.server().packetBytes();
    long fullAt = singly ? 0 : Math.min(STATEMENT_BYTES, packetBytes / 2);
    TextBuffer sql = new TextBuffer();
    int count = 0;
    for (int i = 0; i < rows.size(); i++) {
      NetChanges.Image image = rows.get(i);
      sql.append(count++ == 0 ? shape.head() : shape.separator());
      Row row = append(image, shape, sql);
      if (sql.length() < fullAt && i + 1 < rows.size()) {
        continue;
      }
      sql.append(shape.tail());
      if (singly) {
        sendOne(session, shape, sql, image, row, found);
      } else if (sql.length() + 1 >= packetBytes) {
        throw new BatchRefused();
      } else if (execute(session, sql) != (long) found * count && found > 0) {
        throw new BatchRefused();
      }
      sql.clear();
      count = 0;
    }
  }

  private void sendOne(
      Session session,
      RowStatements.Shape shape,
      TextBuffer sql,
      NetChanges.Image image,
      Row row,
      int found)
      throws SQLException {
    if (sql.length() + 1 >= session.server().packetBytes()) {
      throw refused(
          image,
          "takes %d bytes as SQL, and the target's max_allowed_packet is %d. Raise that, and resume the feed"
              .formatted(sql.length(), session.server().packetBytes()));
    }
    int emptyEnums = shape.emptyEnums().applyAsInt(row);
    long counted;
    try {
      if (emptyEnums > 0) {
        session.setStrict(false);
      }
      counted = execute(session, sql);
    } catch (SQLException e) {
      if (!Errors.isOfValues(e)) {
        throw e;
      }
      throw refused(image, problemOf(e));
    }
    if (emptyEnums > 0) {
      // Each of those raises one warning. Any further one is a value that was cut.
      if (session.number("SHOW COUNT(*) WARNINGS") > emptyEnums) {
        throw refused(
            image,
            "has a value that does not fit the target's table. Widen the column there, and resume the feed");
      }
      session.setStrict(true);
    }
    if (counted < found) {
      throw refused(
          image,
          "is not found in the target by %s. %s".formatted(ofAllColumns.keyColumns(), OVERWRITE));
    }
  }

  private long execute(Session session, TextBuffer sql) throws SQLException {
    try {
      return session.execute(sql.toString());
    } catch (SQLException e) {
      throw unlessOfSchema(e);
    }
  }

  /** Ends the job if the target's table lacks something, since a restart would meet the same. */
  private SQLException unlessOfSchema(SQLException e) {
    if (Errors.isOfSchema(e)) {
      throw Failures.permanent(
          "Table %s cannot be written: %s. Give the target's table the columns that TiDB's has, and resume the feed."
              .formatted(name, Errors.describe(e)));
    }
    return e;
  }

  private RowStatements statementsFor(Session session) throws SQLException {
    try {
      Set<String> computed = generated.computedBy(session);
      return computed.isEmpty() ? ofAllColumns : new RowStatements(view, computed);
    } catch (SQLException e) {
      throw unlessOfSchema(e);
    }
  }

  /** An update that changes nothing would be counted like one that finds no row. */
  private boolean looksSame(byte[] key, byte[] before, byte[] after) {
    if (view.shown().length == view.columns().size() && view.masks().isEmpty()) {
      return Arrays.equals(before, after);
    }
    try {
      Row old = decoder.decode(key, before);
      Row now = decoder.decode(key, after);
      return IntStream.of(view.shown()).allMatch(place -> old.hasSame(place, now));
    } catch (CodecException e) {
      // Writing the row reports it.
      return false;
    }
  }

  private Row append(NetChanges.Image image, RowStatements.Shape shape, TextBuffer sql) {
    try {
      Row row = decoder.decode(image.key(), image.value(), Tso.millis(image.position().commitTs()));
      shape.row().accept(row, sql);
      return row;
    } catch (CodecException e) {
      throw refused(
          image, "cannot be decoded: " + e.getMessage() + ". Report this with the TiDB version");
    }
  }

  private String problemOf(SQLException e) {
    String error = decoding.redact() ? Errors.describe(e) : Errors.inFull(e);
    if (e.getErrorCode() == Errors.DUPLICATE_KEY) {
      return "meets another row in the target, by %s or another unique one: %s. %s"
          .formatted(ofAllColumns.keyColumns(), error, OVERWRITE);
    }
    String message = String.valueOf(e.getMessage());
    String where =
        view.columns().stream()
            .map(ColumnInfo::name)
            .filter(
                column ->
                    message.contains("olumn '" + column + "'")
                        || message.contains("`" + column + "` at row"))
            .map(column -> "column " + Names.quoted(column))
            .findFirst()
            .orElse("table");
    return "known by %s, has a value that does not fit the target's %s: %s. Alter the table there, and resume the feed"
        .formatted(ofAllColumns.keyColumns(), where, error);
  }

  private RuntimeException refused(NetChanges.Image image, String problem) {
    return decoding.badRow(name, image.position(), problem);
  }
}
