package io.tideline.e2e.iceberg;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tideline.core.destination.Destination;
import io.tideline.core.destination.Destinations;
import io.tideline.core.destination.SinkConfig;
import io.tideline.e2e.CommandRun;
import io.tideline.iceberg.config.LocalFiles;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CatalogsIT extends LakeFeedTest {
  private JdbcCatalog database;
  private String jdbcUri;

  @BeforeEach
  void openDatabase() {
    jdbcUri = "jdbc:sqlite:" + dir.resolve("catalog.db") + "?busy_timeout=60000";
    Configuration hadoop = new Configuration();
    hadoop.set("fs.file.impl", LocalFiles.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    database = new JdbcCatalog();
    database.setConf(hadoop);
    database.initialize(
        "tideline",
        Map.of(
            "uri",
            jdbcUri,
            "warehouse",
            "file:" + dir.resolve("lake"),
            "unique-table-location",
            "true"));
  }

  @AfterEach
  void closeDatabase() {
    feed.close();
    database.close();
  }

  @Tag("long")
  @Test
  void jdbc() throws Exception {
    follow("catalog-type=jdbc&uri=%s&warehouse=file:%s".formatted(jdbcUri, dir.resolve("lake")));
  }

  @Test
  void rest() throws Exception {
    Path token = Files.writeString(dir.resolve("token"), RestCatalogServer.TOKEN);
    try (RestCatalogServer server = new RestCatalogServer(database)) {
      follow("catalog-type=rest&uri=%s&token=${file:%s}".formatted(server.uri(), token));

      Files.writeString(token, "another-secret");
      assertThat(command("check").output())
          .contains("error", "Check the credentials")
          .doesNotContain("another-secret");
    }
  }

  @Test
  void checkReachesS3WithTheLibrariesThatAreBundled() throws Exception {
    HttpServer store =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    store.createContext(
        "/",
        exchange -> {
          byte[] body =
              "<Error><Code>NoSuchBucket</Code><Message>no bucket here</Message></Error>"
                  .getBytes(UTF_8);
          try (exchange) {
            exchange.sendResponseHeaders(404, body.length);
            exchange.getResponseBody().write(body);
          }
        });
    store.start();
    try {
      String uri =
          "iceberg://?catalog-type=jdbc&uri=%s&warehouse=s3://lake/&s3.endpoint=http://127.0.0.1:%d&s3.path-style-access=true&client.region=us-east-1&s3.access-key-id=test&s3.secret-access-key=test-secret"
              .formatted(jdbcUri, store.getAddress().getPort());

      assertThat(
              CommandRun.of("check", "--pd=" + cluster.pdAddresses(), "--sink-uri=" + uri).output())
          .contains("no bucket here")
          .doesNotContain("test-secret");
    } finally {
      store.stop(0);
    }
  }

  private void follow(String catalog) throws Exception {
    Table renamed = createTable("first");
    Table retyped = cluster.createTable("shop", "retyped", bigint("id").primaryKey(), integer("n"));
    Table parts =
        cluster.createTable(
            TableSpec.table("shop", "parts", bigint("id").primaryKey(), varchar("note", 99))
                .partitionByRange("id", 10, TableSpec.MAXVALUE));
    Table dropped = createTable("dropped");
    List.of(renamed, parts, dropped).forEach(table -> insert(table, 0, 20).commit());
    cluster.begin().insert(retyped, 1, 1).commit();
    startLoading(
        catalog,
        """
        enable-sync-point = true
        sync-point-interval = '2s'
        [[sink.iceberg-config.tables]]
        matcher = ['shop.parts', 'shop.retyped']
        partition = ['bucket(2, id)']
        properties = { 'write.parquet.compression-codec' = 'snappy', history.expire.max-snapshot-age-ms = 3600000 }
        """);

    cluster.begin().update(renamed, 1, "note", "changed").delete(parts, 15).commit();
    renamed.addColumn(integer("added").notNull().defaultValue(7));
    renamed.rename("shop", "second");
    Table again = createTable("first");
    retyped.ddl().alter(Alteration.modifyWithRewrite("n", varchar("n", 20))).finish();
    parts.ddl().partitions().drop("p10").finish();
    dropped.drop();
    insert(again, 0, 3).delete(renamed, 2).update(retyped, 1, "n", "one").commit();

    List<Table> tables = List.of(renamed, again, retyped, parts);
    awaitCompacted(database, tables);
    assertEqual(database, tables);
    assertThat(database.listTables(Namespace.of("shop"))).hasSize(4);
    assertThat(load(database, parts).spec().isPartitioned()).isTrue();
    assertThat(load(database, parts).properties())
        .containsEntry("write.parquet.compression-codec", "snappy")
        .containsEntry("history.expire.max-snapshot-age-ms", "3600000");
    feed.await(
        "a syncpoint",
        () ->
            load(database, parts).refs().keySet().stream()
                .anyMatch(ref -> ref.startsWith("syncpoint-")));
    assertThat(verify().exits(0)).contains("4 of 4 table(s) are equal");
    assertThat(command("check").exits(0)).contains("The feed " + feed.id + " has written shop.");

    feed.cancel();
    org.apache.iceberg.Table table = load(database, again);
    Path orphan =
        Path.of(
            URI.create(
                table.location()
                    + "/data/"
                    + table.properties().get("tideline.file-prefix")
                    + "lost.parquet"));
    Files.setLastModifiedTime(Files.createFile(orphan), FileTime.fromMillis(0));
    Destination destination = Destinations.of(sinkUri).configure(sinkUri, SinkConfig.EMPTY);
    assertThat(destination.remove("another")).isFalse();
    assertThat(destination.remove(feed.id)).isTrue();
    assertThat(orphan).doesNotExist();
    assertEqual(database, tables);
  }
}
