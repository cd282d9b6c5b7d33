package io.tideline.e2e.iceberg;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * A catalog that can rename, for feeds in this JVM. It notes all that a reader could ever see, and
 * deletes no file, so that each snapshot can be read after the fact.
 */
public final class PublishingCatalog extends BaseMetastoreCatalog {
  static final FileIO FILES = new KeptFiles();

  private static final Map<String, Server> SERVERS = new ConcurrentHashMap<>();

  /** A table under a name, after a commit or a rename. */
  record Seen(TableIdentifier name, TableMetadata metadata) {}

  /** What all clients of one warehouse share. */
  static final class Server implements AutoCloseable {
    final String warehouse;
    final List<Seen> seen = new CopyOnWriteArrayList<>();

    /** Both run around each commit, drop and rename, and may block or throw. */
    volatile Consumer<TableIdentifier> before = table -> {};

    volatile Consumer<TableIdentifier> after = table -> {};

    private final Map<TableIdentifier, String> locations = new HashMap<>();

    Server(Path dir) {
      warehouse = dir.toString();
      SERVERS.put(warehouse, this);
    }

    PublishingCatalog client() {
      PublishingCatalog client = new PublishingCatalog();
      client.server = this;
      return client;
    }

    synchronized String locationOf(TableIdentifier table) {
      return locations.get(table);
    }

    synchronized Set<TableIdentifier> names() {
      return Set.copyOf(locations.keySet());
    }

    @Override
    public void close() {
      SERVERS.remove(warehouse);
    }

    private void change(TableIdentifier table, Runnable change) {
      before.accept(table);
      synchronized (this) {
        change.run();
      }
      after.accept(table);
    }
  }

  private Server server;

  @Override
  public void initialize(String name, Map<String, String> properties) {
    server = SERVERS.get(properties.get("warehouse").replace("file://", ""));
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return server.names().stream().filter(name -> name.namespace().equals(namespace)).toList();
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    boolean exists = server.names().contains(table);
    server.change(table, () -> server.locations.remove(table));
    return exists;
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    server.change(
        to,
        () -> {
          if (!server.locations.containsKey(from)) {
            throw new NoSuchTableException("No table %s", from);
          }
          if (server.locations.containsKey(to)) {
            throw new AlreadyExistsException("Table %s exists", to);
          }
          server.locations.put(to, server.locations.remove(from));
          server.seen.add(new Seen(to, newTableOps(to).current()));
        });
  }

  /** Another each time, as many REST catalogs have it. */
  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    return server.warehouse + "/" + UUID.randomUUID();
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new BaseMetastoreTableOperations() {
      @Override
      protected void doRefresh() {
        String location = server.locationOf(table);
        if (location == null && currentMetadataLocation() != null) {
          throw new NoSuchTableException("No table %s", table);
        }
        refreshFromMetadataLocation(location);
      }

      @Override
      protected void doCommit(TableMetadata base, TableMetadata next) {
        String location = writeNewMetadataIfRequired(base == null, next);
        server.change(
            table,
            () -> {
              if (!Objects.equals(
                  server.locations.get(table), base == null ? null : base.metadataFileLocation())) {
                throw new CommitFailedException("%s has changed", table);
              }
              server.locations.put(table, location);
              server.seen.add(new Seen(table, next));
            });
      }

      @Override
      protected String tableName() {
        return table.toString();
      }

      @Override
      public FileIO io() {
        return FILES;
      }
    };
  }

  private static final class KeptFiles implements FileIO {
    private static final long serialVersionUID = 1L;

    @Override
    public InputFile newInputFile(String path) {
      return org.apache.iceberg.Files.localInput(path);
    }

    @Override
    public OutputFile newOutputFile(String path) {
      return org.apache.iceberg.Files.localOutput(path);
    }

    @Override
    public void deleteFile(String path) {}

    @Override
    public Map<String, String> properties() {
      return Map.of();
    }
  }
}
