package io.tideline.harness.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventMetadata;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.tideline.harness.validate.Digests;
import io.tideline.harness.validate.RowWrite;
import java.io.IOException;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a server's binlog holds of some databases: the committed transactions, and the DDL. */
final class Binlog {
  record Position(String file, long offset) {}

  /** The types whose text is the same here, in a SELECT and in the ledger, if they are signed. */
  private static final Set<ColumnType> READABLE =
      EnumSet.of(
          ColumnType.TINY,
          ColumnType.SHORT,
          ColumnType.INT24,
          ColumnType.LONG,
          ColumnType.LONGLONG,
          ColumnType.VARCHAR,
          ColumnType.BLOB);

  final List<List<RowWrite>> transactions = new ArrayList<>();

  /** The transactions and the DDL as text. */
  final List<String> lines = new ArrayList<>();

  private final String prefix;
  private final Map<Long, TableMapEventData> tables = new HashMap<>();
  private final List<RowWrite> open = new ArrayList<>();
  private @Nullable Exception failure;

  private Binlog(String prefix) {
    this.prefix = prefix;
  }

  /** The end of each of the server's files, oldest first. */
  static List<Position> files(MysqlLogin server) throws SQLException {
    try (Connection session = server.connect()) {
      return Queries.rows(session, "SHOW BINARY LOGS").stream()
          .map(
              file ->
                  new Position(
                      Objects.requireNonNull(file.get("Log_name")),
                      Long.parseLong(file.get("File_size"))))
          .toList();
    }
  }

  /** From a position to the end, for the databases whose names begin with a prefix. */
  static Binlog read(MysqlLogin server, Position from, String prefix)
      throws IOException, SQLException {
    Binlog binlog = new Binlog(prefix);
    List<String> files = files(server).stream().map(Position::file).toList();
    Position start = from;
    while (true) {
      String reached = binlog.stream(server, start);
      Exception failure = binlog.failure;
      if (failure == null) {
        return binlog;
      }
      // A killed MariaDB can leave half an event at the end of a file, and will not read past it.
      int next = files.indexOf(reached) + 1;
      if (!(failure instanceof ServerException
              && String.valueOf(failure.getMessage()).contains("truncated"))
          || next == 0
          || next == files.size()) {
        throw new IOException(
            "Cannot read the binlog of " + server + " in " + reached + ": " + failure, failure);
      }
      binlog.failure = null;
      start = new Position(files.get(next), 0);
    }
  }

  /** Returns the file that it got to. */
  private String stream(MysqlLogin server, Position from) throws IOException {
    BinaryLogClient client =
        new BinaryLogClient(server.host(), server.port(), server.user(), server.password());
    EventDeserializer deserializer = new EventDeserializer();
    deserializer.setCompatibilityMode(
        EventDeserializer.CompatibilityMode.CHAR_AND_BINARY_AS_BYTE_ARRAY);
    client.setEventDeserializer(deserializer);
    client.setBlocking(false);
    client.setKeepAlive(false);
    client.setConnectTimeout(Duration.ofMinutes(1).toMillis());
    client.setBinlogFilename(from.file);
    client.setBinlogPosition(from.offset);
    // The client only logs what goes wrong, and goes on.
    client.registerEventListener(
        event -> {
          try {
            accept(event);
          } catch (RuntimeException e) {
            fail(e);
          }
        });
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient unused, Exception e) {
            fail(e);
          }

          @Override
          public void onEventDeserializationFailure(BinaryLogClient unused, Exception e) {
            fail(e);
          }
        });
    client.connect();
    return client.getBinlogFilename();
  }

  private void fail(Exception e) {
    if (failure == null) {
      failure = e;
    }
  }

  private void accept(Event event) {
    EventType type = event.getHeader().getEventType();
    EventData data = event.getData();
    if (type == EventType.FORMAT_DESCRIPTION) {
      // A new file begins. What the last one left open was rolled back after a crash.
      open.clear();
    } else if (type == EventType.XID) {
      commit();
    } else if (data instanceof QueryEventData query) {
      if (query.getSql().equals("COMMIT")) {
        commit();
      } else if (!query.getSql().equals("BEGIN")
          && (query.getDatabase().startsWith(prefix) || query.getSql().contains(prefix))) {
        lines.add(query.getDatabase() + ": " + query.getSql());
      }
    } else if (data instanceof TableMapEventData table) {
      tables.put(table.getTableId(), table);
    } else if (data instanceof WriteRowsEventData rows) {
      rows.getRows().forEach(row -> add(rows.getTableId(), null, row));
    } else if (data instanceof UpdateRowsEventData rows) {
      rows.getRows().forEach(row -> add(rows.getTableId(), row.getKey(), row.getValue()));
    } else if (data instanceof DeleteRowsEventData rows) {
      rows.getRows().forEach(row -> add(rows.getTableId(), row, null));
    }
  }

  private void commit() {
    if (!open.isEmpty()) {
      transactions.add(List.copyOf(open));
      open.forEach(
          write -> lines.add(write.table() + " " + write.before() + " -> " + write.after()));
      lines.add("COMMIT");
      open.clear();
    }
  }

  private void add(
      long tableId, Serializable @Nullable [] before, Serializable @Nullable [] after) {
    TableMapEventData table = Objects.requireNonNull(tables.get(tableId));
    if (table.getDatabase().startsWith(prefix)) {
      TableMapEventMetadata columns = table.getEventMetadata();
      List<Integer> key = Objects.requireNonNullElse(columns.getSimplePrimaryKeys(), List.of());
      open.add(
          new RowWrite(
              table.getDatabase() + "." + table.getTable(),
              key.stream().map(columns.getColumnNames()::get).toList(),
              before == null ? null : image(table, before),
              after == null ? null : image(table, after)));
    }
  }

  private static Map<String, @Nullable String> image(
      TableMapEventData table, Serializable[] values) {
    List<String> names = table.getEventMetadata().getColumnNames();
    Map<String, @Nullable String> row = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      ColumnType type = ColumnType.byCode(table.getColumnTypes()[i] & 0xff);
      if (!READABLE.contains(type)) {
        throw new IllegalArgumentException(
            "The binlog's reader knows only integers and text, not " + type);
      }
      row.put(
          names.get(i),
          values[i] instanceof byte[] text
              ? new String(text, UTF_8)
              : Objects.toString(values[i], null));
    }
    return Digests.shorten(row);
  }
}
