package io.tideline.iceberg.config;

import io.tideline.codec.schema.Names;
import io.tideline.core.destination.DestinationException;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An open catalog. */
public final class Lake implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lake.class);

  /** Catalogs make paths and URLs of names, and some split a name at its dots. */
  private static final Pattern UNSAFE = Pattern.compile("[/\\\\:.@%?#*+\\p{Cntrl}]");

  private final Catalog catalog;
  private final Complaints complaints;
  private final Runnable listWarehouse;

  Lake(Catalog catalog, Complaints complaints, Runnable listWarehouse) {
    this.listWarehouse = listWarehouse;
    this.catalog = catalog;
    this.complaints = complaints;
  }

  /**
   * In lower case, since TiDB's names ignore case. An unsafe character is spelled as {@code @002f}.
   */
  public static TableIdentifier identifier(String database, String table) {
    return TableIdentifier.of(namespace(database), safe(table));
  }

  public static Namespace namespace(String database) {
    return Namespace.of(safe(database));
  }

  public Catalog catalog() {
    return catalog;
  }

  /** Throws unless the catalog and its storage answer. */
  public void probe() {
    boolean unused = catalog.tableExists(identifier("tideline", "probe"));
    listWarehouse.run();
  }

  /** Those of all namespaces at the top level, where a feed puts its tables. */
  public List<TableIdentifier> tables() {
    try {
      return catalog instanceof SupportsNamespaces namespaces
          ? namespaces.listNamespaces().stream()
              .flatMap(namespace -> catalog.listTables(namespace).stream())
              .toList()
          : List.of();
    } catch (NoSuchNamespaceException e) {
      // A Hadoop catalog's warehouse is made with its first table.
      return List.of();
    }
  }

  /** Null if there is no such table. */
  public @Nullable Table find(TableIdentifier table) {
    try {
      return catalog.loadTable(table);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return null;
    }
  }

  /** Creates a table's namespace unless it exists. */
  public void createNamespace(TableIdentifier table) {
    if (catalog instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(table.namespace())) {
      try {
        namespaces.createNamespace(table.namespace());
      } catch (RuntimeException e) {
        // Another subtask may have been first, which the JDBC catalog reports as an SQL error.
        if (!namespaces.namespaceExists(table.namespace())) {
          throw e;
        }
      }
    }
  }

  /** What to tell the user of a failure of the catalog or the storage. It holds no secret. */
  public DestinationException explained(Throwable failure) {
    return complaints.explained(failure);
  }

  @Override
  public void close() {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException | RuntimeException e) {
        LOG.warn("The catalog did not close. {}", explained(e).getMessage());
      }
    }
  }

  private static String safe(String name) {
    return UNSAFE
        .matcher(Names.lowerCase(name))
        .replaceAll(found -> "@%04x".formatted((int) found.group().charAt(0)));
  }
}
