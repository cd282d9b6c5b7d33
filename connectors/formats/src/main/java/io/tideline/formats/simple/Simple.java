package io.tideline.formats.simple;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.Protocol;
import io.tideline.formats.protocol.RowEncoder;
import io.tideline.formats.protocol.StatementTypes;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** TiCDC's simple protocol. Rows have no types, and name a schema that other messages carry. */
public final class Simple implements Protocol {
  private final FormatSettings settings;
  private final Buffers buffers = new Buffers();
  private final Encoding encoding;

  /**
   * @param zone what rows show TIMESTAMP values in
   */
  public Simple(FormatSettings settings, ZoneId zone) {
    this.settings = settings;
    String location = zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId();
    encoding =
        settings.simpleInAvro()
            ? new AvroEncoding(location, settings.compatible(), buffers)
            : new JsonEncoding(location, settings.compatible(), buffers);
  }

  @Override
  public RowEncoder forTable(TableView view, String topic) {
    return new SimpleRows(view, encoding.rowsOf(view), settings, buffers);
  }

  /** A message with just a table's schema. */
  public Payload bootstrap(TableDefinition table) {
    return message(out -> encoding.bootstrap(schemaOf(table.database(), table.json()), out));
  }

  @Override
  public Payload ddl(long commitTs, Ddl ddl) {
    return message(out -> encoding.ddl(commitTs, statement(ddl, null), out));
  }

  /** A message describes one table, so a rename of several becomes a message for each. */
  @Override
  public List<Payload> ddl(long commitTs, Ddl ddl, @Nullable TableDefinition before) {
    List<Statement> statements =
        ddl.subjects().size() > 1
            ? Statement.inSteps(ddl.subjects().stream().map(this::moveOf).toList())
            : List.of(statement(ddl, before));
    return statements.stream()
        .map(statement -> message(out -> encoding.ddl(commitTs, statement, out)))
        .toList();
  }

  @Override
  public boolean broadcastsDdl() {
    return true;
  }

  @Override
  public Payload watermark(long ts) {
    return message(out -> encoding.watermark(ts, out));
  }

  private Statement statement(Ddl ddl, @Nullable TableDefinition before) {
    String type =
        ddl.type() == DdlType.EXCHANGE_PARTITION ? "ALTER" : StatementTypes.of(ddl.type());
    if (ddl.table().isEmpty() || ddl.subjects().isEmpty()) {
      return new Statement(type, ddl.sql(), null, null);
    }
    Statement.Move move = moveOf(ddl.subjects().get(0));
    Schema earlier = before == null ? null : schemaOf(before.database(), before.json());
    // The name that announces a rename also announces the statements that make room for it.
    Schema own = earlier != null && earlier.key().equals(move.to().key()) ? earlier : null;
    return new Statement(
        type,
        ddl.sql(),
        move.to(),
        switch (ddl.type()) {
          case CREATE_TABLE, CREATE_VIEW -> null;
          case RENAME_TABLE, RENAME_TABLES -> move.from();
          case DROP_TABLE, DROP_VIEW -> own == null ? move.to() : own;
          default -> own;
        });
  }

  private Statement.Move moveOf(Ddl.Subject subject) {
    Schema schema = schemaOf(subject.database(), subject.json().getBytes(UTF_8));
    return new Statement.Move(
        schema.named(subject.formerDatabase(), subject.formerTable()), schema);
  }

  private Schema schemaOf(String database, byte[] json) {
    return Schema.of(database, json, settings.integrity() != FormatSettings.Integrity.UNCHECKED);
  }

  private Payload message(Consumer<TextBuffer> content) {
    TextBuffer out = buffers.message();
    content.accept(out);
    return new Payload(null, settings.compression().apply(out.toByteArray()));
  }
}
