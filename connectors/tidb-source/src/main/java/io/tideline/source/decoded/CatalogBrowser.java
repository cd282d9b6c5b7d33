package io.tideline.source.decoded;

import com.google.protobuf.ByteString;
import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.key.MetaKeys;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Memcomparable;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.kv.SnapshotScanner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Looks up what a feed could read right now, a database at a time. Names match in any case. It
 * holds no safe point: a call is over long before GC could reach it.
 */
@Internal
public final class CatalogBrowser implements AutoCloseable {
  private static final TableFilter USER_TABLES = TableFilter.parse(List.of(), false);

  private record Database(long id, String name) {}

  /** A table with the key and the value that TiDB keeps its definition in. */
  record Stored(TableVersion table, byte[] key, byte[] json) {}

  private final TikvCluster cluster;

  public CatalogBrowser(TikvCluster cluster) {
    this.cluster = cluster;
  }

  public List<String> databases() {
    return databases(scanner()).values().stream().map(Database::name).toList();
  }

  public boolean hasDatabase(String name) {
    return databases(scanner()).containsKey(Names.lowerCase(name));
  }

  /** Without views and sequences. Empty if there is no such database. */
  public List<TableVersion> tables(String database) {
    return stored(scanner(), database).stream()
        .map(Stored::table)
        .sorted(Comparator.comparing(table -> table.info().name()))
        .toList();
  }

  public @Nullable TableVersion table(String database, String name) {
    Stored stored = find(scanner(), new TableName(database, name));
    return stored == null ? null : stored.table;
  }

  static @Nullable Stored find(SnapshotScanner scanner, TableName name) {
    return stored(scanner, name.database()).stream()
        .filter(
            stored ->
                Names.lowerCase(stored.table.info().name()).equals(Names.lowerCase(name.table())))
        .findFirst()
        .orElse(null);
  }

  private static List<Stored> stored(SnapshotScanner scanner, String databaseName) {
    Database database = databases(scanner).get(Names.lowerCase(databaseName));
    List<Stored> tables = new ArrayList<>();
    if (database != null) {
      scanHash(
          scanner,
          "DB:" + database.id,
          (key, value) -> {
            if (MetaKeys.parse(key) instanceof MetaKeys.TableKey) {
              TableInfo table = TableInfo.parse(value);
              if (table.isPublic() && table.holdsRows()) {
                tables.add(new Stored(new TableVersion(database.name, table), key, value));
              }
            }
          });
    }
    return tables;
  }

  @Override
  public void close() {
    cluster.close();
  }

  private SnapshotScanner scanner() {
    return new SnapshotScanner(cluster, cluster.pd().timestamp());
  }

  private static Map<String, Database> databases(SnapshotScanner scanner) {
    Map<String, Database> databases = new TreeMap<>();
    scanHash(
        scanner,
        "DBs",
        (key, value) -> {
          if (MetaKeys.parse(key) instanceof MetaKeys.DatabaseKey database) {
            String name = MetaJson.name(MetaJson.parse(value, "a database"), "db_name");
            if (USER_TABLES.matchesDatabase(name)) {
              databases.put(Names.lowerCase(name), new Database(database.databaseId(), name));
            }
          }
        });
    return databases;
  }

  /** After a hash's name comes a type flag of eight bytes, the first of them zero. */
  private static void scanHash(
      SnapshotScanner scanner, String hash, BiConsumer<byte[], byte[]> entries) {
    ByteString prefix =
        ByteString.copyFromUtf8("m").concat(Memcomparable.encode(ByteString.copyFromUtf8(hash)));
    scanner.scan(new KeyRange(prefix, prefix.concat(ByteString.copyFrom(new byte[] {1}))), entries);
  }
}
