package io.tideline.kafka.canal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.format.ChangeFormat;
import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.kafka.KafkaMessage;
import io.tideline.kafka.config.SinkUri;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** TiCDC's canal-json, with its default routing: each table to one partition. */
public final class CanalJsonFormat implements ChangeFormat<KafkaMessage> {
  private static final long serialVersionUID = 1L;

  private final SinkUri uri;
  private final int partitions;
  private transient RowWriter.@Nullable Buffers buffers;

  public CanalJsonFormat(SinkUri uri, int partitions) {
    if (partitions < 1) {
      throw new IllegalArgumentException("a topic has at least one partition, not " + partitions);
    }
    this.uri = uri;
    this.partitions = partitions;
  }

  @Override
  public TableEncoder<KafkaMessage> forTable(String database, TableInfo table) {
    if (buffers == null) {
      buffers = new RowWriter.Buffers();
    }
    RowWriter writer = new RowWriter(database, table, uri.tidbExtension(), buffers);
    CRC32 hash = new CRC32();
    hash.update((database + table.name()).getBytes(UTF_8));
    int partition = (int) (hash.getValue() % partitions);
    String topic = uri.topic();
    return (commitTs, before, after, out) ->
        out.accept(new KafkaMessage(topic, partition, writer.write(commitTs, before, after)));
  }

  @Override
  public void ddl(long commitTs, Ddl ddl, Consumer<KafkaMessage> out) {
    if (uri.sendDdl()) {
      byte[] head = Envelope.head(ddl.database(), ddl.table(), "null", true);
      TextBuffer message = rowless(head, CanalTypes.statementType(ddl.type()), commitTs, ddl.sql());
      Envelope.appendEnd(uri.tidbExtension(), commitTs, message);
      out.accept(new KafkaMessage(uri.ddlTopic(), 0, message.toByteArray()));
    }
  }

  /** A watermark message, for feeds with the TiDB extension. Any thread may call this. */
  public byte[] watermark(long ts) {
    TextBuffer message = rowless(Envelope.head("", "", "null", false), "TIDB_WATERMARK", ts, "");
    message.append(",\"_tidb\":{\"watermarkTs\":" + Long.toUnsignedString(ts) + "}}");
    return message.toByteArray();
  }

  private static TextBuffer rowless(byte[] head, String type, long ts, String sql) {
    TextBuffer message = new TextBuffer();
    message.append(head);
    message.append(Envelope.quote(type));
    Envelope.appendTimes(ts, message);
    message.append(",\"sql\":" + Envelope.quote(sql));
    message.append(",\"sqlType\":null,\"mysqlType\":null,\"data\":null,\"old\":null");
    return message;
  }
}
