package io.tideline.source.decoded;

import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.Failures;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.kv.PointReader;
import io.tideline.tikv.kv.SnapshotScanner;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's rows by their clustered primary key, as they are at the call. Each call reads the
 * table's definition at the same timestamp, so it follows every DDL. Belongs to one thread.
 */
@Internal
public final class RowLookup implements AutoCloseable {
  /** Says which key to read, in one version of the table, and takes what is found. */
  public interface Request {
    /** In the key's order: a {@link Long} for an integer, bytes for a string. */
    List<Object> keyIn(TableVersion table);

    /** The row is that of the key, which can be equal to it only under the collation. */
    void found(TableVersion table, long ts, Row row);
  }

  private record Known(CatalogBrowser.Stored stored, RowKeys keys, RowDecoder decoder) {}

  private final TikvCluster cluster;
  private final PointReader reader;
  private final TableName name;
  private @Nullable Known known;

  RowLookup(TikvCluster cluster, TableName name) {
    this.cluster = cluster;
    this.name = name;
    reader = new PointReader(cluster);
  }

  /** Why a table cannot be looked up in; null if it can. */
  public @Nullable String obstacle() {
    return obstacle(find(cluster.pd().timestamp()));
  }

  public void read(Request request) {
    long ts = cluster.pd().timestamp();
    Known table = definitionAt(ts);
    TableVersion version = table.stored.table();
    for (byte[] key : table.keys.of(request.keyIn(version))) {
      byte[] value = reader.get(key, ts);
      if (value != null) {
        request.found(version, ts, table.decoder.decode(key, value, Tso.millis(ts)));
      }
    }
  }

  @Override
  public void close() {
    cluster.close();
  }

  private Known definitionAt(long ts) {
    Known last = known;
    if (last != null && Arrays.equals(reader.get(last.stored.key(), ts), last.stored.json())) {
      return last;
    }
    CatalogBrowser.Stored stored = find(ts);
    String obstacle = obstacle(stored);
    if (obstacle != null) {
      throw Failures.permanent(
          "Table %s can no longer be looked up in: %s.".formatted(name.quoted(), obstacle));
    }
    TableInfo info = stored.table().info();
    known = new Known(stored, new RowKeys(info), new RowDecoder(info));
    return known;
  }

  /** A restart may find the table again, as when a tool replaces it in two statements. */
  private CatalogBrowser.Stored find(long ts) {
    CatalogBrowser.Stored stored = CatalogBrowser.find(new SnapshotScanner(cluster, ts), name);
    if (stored == null) {
      throw new IllegalStateException(
          "TiDB has no table %s to look up in. It was dropped or renamed."
              .formatted(name.quoted()));
    }
    return stored;
  }

  private static @Nullable String obstacle(CatalogBrowser.Stored stored) {
    return RowKeys.obstacle(
        stored.table().info(), MetaJson.parse(stored.json(), "a table definition"));
  }
}
