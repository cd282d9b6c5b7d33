package io.tideline.codec.catalog;

import static io.tideline.codec.Fixtures.json;
import static io.tideline.codec.Fixtures.named;
import static io.tideline.codec.Fixtures.rowOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.Fixtures;
import io.tideline.codec.catalog.Catalog.Write;
import io.tideline.codec.key.RecordKeys;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** What TiDB writes to its catalog and its job table. */
final class Writes {
  static final int SHOP = 2;
  static final int OTHER = 10;
  static final int RUNNING = 1;
  static final int ROLLING_BACK = 2;
  static final int ROLLED_BACK = 3;
  static final int DONE = 4;
  static final int QUEUED = 8;

  private Writes() {}

  /** A table with an integer primary key, then the given columns. */
  static ObjectNode keyed(long id, String name, ObjectNode... more) {
    ObjectNode[] columns = new ObjectNode[more.length + 1];
    columns[0] = Fixtures.column(1, 3, Fixtures.PRIMARY);
    System.arraycopy(more, 0, columns, 1, more.length);
    return Fixtures.table(id, name, columns).put("pk_is_handle", true);
  }

  static ObjectNode partitioned(ObjectNode table, long... ids) {
    ObjectNode copy = table.deepCopy();
    ObjectNode partition = copy.putObject("partition").put("enable", true);
    partition.putArray("adding_definitions").addObject().put("id", 9999);
    for (long id : ids) {
      partition.withArray("definitions").addObject().put("id", id);
    }
    return copy;
  }

  static Write putDatabase(long id, String name) {
    return new Write(metaKey("DBs", "DB:" + id), json(named("db_name", name).put("id", id)));
  }

  static Write deleteDatabase(long id) {
    return new Write(metaKey("DBs", "DB:" + id), null);
  }

  static Write put(long database, ObjectNode table) {
    return new Write(metaKey("DB:" + database, "Table:" + table.get("id")), json(table));
  }

  static Write delete(long database, long table) {
    return new Write(metaKey("DB:" + database, "Table:" + table), null);
  }

  static ObjectNode job(int type, long table, int state) {
    ObjectNode job = JsonNodeFactory.instance.objectNode().put("id", table).put("type", type);
    job.put("schema_id", SHOP).put("table_id", table).put("state", state);
    job.put("query", "sql " + type);
    job.putObject("binlog").put("SchemaVersion", state == DONE ? 57 : 0).putNull("TableInfo");
    return job;
  }

  static Write row(ObjectNode job) {
    ByteBuffer key = ByteBuffer.allocate(19).put(RecordKeys.start(DdlJob.TABLE_ID));
    return new Write(key.putLong(job.get("id").asLong()).array(), rowOf(5, json(job)));
  }

  static Write row(int type, long table, int state) {
    return row(job(type, table, state));
  }

  static byte[] metaKey(String hash, String field) {
    ByteArrayOutputStream key = new ByteArrayOutputStream();
    key.write('m');
    writeComparable(hash, key);
    key.writeBytes(Fixtures.hex("0000000000000068"));
    writeComparable(field, key);
    return key.toByteArray();
  }

  private static void writeComparable(String text, ByteArrayOutputStream out) {
    byte[] bytes = text.getBytes(UTF_8);
    for (int at = 0; at <= bytes.length; at += 8) {
      out.writeBytes(Arrays.copyOfRange(bytes, at, at + 8));
      out.write(0xff - Math.max(0, at + 8 - bytes.length));
    }
  }
}
