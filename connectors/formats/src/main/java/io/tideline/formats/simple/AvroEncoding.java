package io.tideline.formats.simple;

import static io.tideline.formats.protocol.AvroBinary.appendBoolean;
import static io.tideline.formats.protocol.AvroBinary.appendBytes;
import static io.tideline.formats.protocol.AvroBinary.appendLong;
import static io.tideline.formats.protocol.AvroBinary.appendOptional;
import static io.tideline.formats.protocol.AvroBinary.appendString;

import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.AvroBinary;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.MysqlTypes;
import java.math.BigInteger;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The protocol in Avro's binary encoding, under the one fixed schema that consumers have. */
final class AvroEncoding implements Encoding {
  /** The place of the record {@code Message} in the union that is the schema. */
  private static final int MESSAGE = 11;

  private static final List<String> STATEMENT_TYPES =
      List.of("CREATE", "ALTER", "ERASE", "RENAME", "TRUNCATE", "CINDEX", "DINDEX", "QUERY");

  private static final Set<SqlType> NUMBERS =
      EnumSet.of(
          SqlType.TINYINT,
          SqlType.SMALLINT,
          SqlType.MEDIUMINT,
          SqlType.INT,
          SqlType.BIGINT,
          SqlType.FLOAT,
          SqlType.DOUBLE,
          SqlType.DECIMAL,
          SqlType.BIT,
          SqlType.YEAR);

  /** In the order of both a message's {@code type} and the union of its {@code payload}. */
  enum Kind {
    WATERMARK,
    BOOTSTRAP,
    DDL,
    DML
  }

  private final String location;
  private final boolean compatible;
  private final Buffers buffers;

  AvroEncoding(String location, boolean compatible, Buffers buffers) {
    this.location = location;
    this.compatible = compatible;
    this.buffers = buffers;
  }

  /** Everything up to the payload's second field. */
  @SuppressWarnings("EnumOrdinal") // The order is the schema's.
  static void start(Kind kind, TextBuffer out) {
    appendLong(MESSAGE, out);
    appendLong(kind.ordinal(), out);
    appendLong(kind.ordinal(), out);
    appendLong(VERSION, out);
  }

  @Override
  public void watermark(long ts, TextBuffer out) {
    start(Kind.WATERMARK, out);
    appendLong(ts, out);
    appendLong(System.currentTimeMillis(), out);
  }

  @Override
  public void bootstrap(Schema schema, TextBuffer out) {
    start(Kind.BOOTSTRAP, out);
    appendLong(System.currentTimeMillis(), out);
    appendSchema(schema, out);
  }

  @Override
  public void ddl(long commitTs, Statement statement, TextBuffer out) {
    start(Kind.DDL, out);
    appendLong(STATEMENT_TYPES.indexOf(statement.type()), out);
    appendString(statement.sql(), out);
    appendLong(commitTs, out);
    appendLong(System.currentTimeMillis(), out);
    appendOptionalSchema(statement.after(), out);
    appendOptionalSchema(statement.before(), out);
  }

  @Override
  public Rows rowsOf(TableView view) {
    return new BinaryRows(view, location, compatible, buffers);
  }

  private void appendOptionalSchema(@Nullable Schema schema, TextBuffer out) {
    appendOptional(schema != null, out);
    if (schema != null) {
      appendSchema(schema, out);
    }
  }

  private void appendSchema(Schema schema, TextBuffer out) {
    appendString(schema.database(), out);
    appendString(schema.table(), out);
    appendLong(schema.id(), out);
    appendLong(schema.version(), out);
    appendArray(schema.columns(), this::appendColumn, out);
    appendArray(schema.indexes(), AvroEncoding::appendIndex, out);
  }

  private void appendColumn(Schema.Column column, TextBuffer out) {
    appendString(column.info().name(), out);
    appendType(column, out);
    appendBoolean(!column.info().notNull(), out);
    byte[] bits = column.defaultBits();
    String text =
        bits == null ? column.info().declared().defaultValue() : new BigInteger(1, bits).toString();
    appendOptional(text != null, out);
    if (bits != null && compatible) {
      // TiCDC sends the bits themselves, which need not be the UTF-8 that Avro asks of a string.
      appendBytes(bits, 0, bits.length, out);
    } else if (text != null) {
      appendString(text, out);
    }
  }

  private static void appendType(Schema.Column column, TextBuffer out) {
    ColumnType type = column.info().type();
    appendString(MysqlTypes.name(type), out);
    appendString(type.charset(), out);
    appendString(column.collation(), out);
    appendLong(column.length(), out);
    boolean scaled = type.sqlType() == SqlType.DECIMAL || type.sqlType() == SqlType.TIMESTAMP;
    appendOptional(scaled, out);
    if (scaled) {
      appendLong(type.scale(), out);
    }
    boolean labelled = type.sqlType() == SqlType.ENUM || type.sqlType() == SqlType.SET;
    appendOptional(labelled, out);
    if (labelled) {
      appendArray(type.elements(), AvroBinary::appendString, out);
    }
    boolean number = NUMBERS.contains(type.sqlType());
    for (boolean flag : List.of(type.unsigned(), type.zerofill())) {
      appendOptional(number, out);
      if (number) {
        appendBoolean(flag, out);
      }
    }
  }

  private static void appendIndex(Schema.Index index, TextBuffer out) {
    appendString(index.name(), out);
    appendBoolean(index.unique(), out);
    appendBoolean(index.primary(), out);
    appendBoolean(index.nullable(), out);
    appendArray(index.columnNames(), AvroBinary::appendString, out);
  }

  private static <T> void appendArray(
      List<T> items, BiConsumer<T, TextBuffer> item, TextBuffer out) {
    if (!items.isEmpty()) {
      appendLong(items.size(), out);
      items.forEach(next -> item.accept(next, out));
    }
    appendLong(0, out);
  }
}
