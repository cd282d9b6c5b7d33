package io.tideline.iceberg.config;

import io.tideline.core.destination.DestinationException;
import io.tideline.core.settings.CredentialException;
import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Redaction;
import io.tideline.core.settings.Secret;
import io.tideline.core.settings.UriText;
import java.io.Serializable;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.ResolvingFileIO;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;
import org.apache.iceberg.util.PropertyUtil;

/** How to reach the catalog and the tables' files. Secrets stay references until it is opened. */
public final class CatalogSettings implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String TYPE = "catalog-type";
  private static final String NAME = "catalog-name";
  private static final String HADOOP = "hadoop";
  private static final String HADOOP_PREFIX = "hadoop.";

  /** Hadoop's rename is a copy on these, so two commits could overwrite each other. */
  private static final Pattern OBJECT_STORE =
      Pattern.compile("(?is)(s3[an]?|gs|gcs|oss|wasbs?)://.*");

  private final Map<String, String> written;

  private CatalogSettings(Map<String, String> written) {
    this.written = written;
  }

  static CatalogSettings parse(Map<String, RawSetting> given, List<String> notes) {
    Map<String, String> written = new LinkedHashMap<>();
    given.forEach(
        (name, value) -> {
          if (IcebergUri.isLiteralSecret(name, value.value()) || value.value().contains("${")) {
            Secret unused = Secret.of(value, notes);
          }
          written.put(name, value.value());
        });
    List<String> kinds =
        Stream.of(TYPE, CatalogUtil.ICEBERG_CATALOG_TYPE, CatalogProperties.CATALOG_IMPL)
            .filter(given::containsKey)
            .toList();
    if (kinds.size() != 1) {
      throw UriText.error(
          "give either catalog-type, such as rest, jdbc or hadoop, or catalog-impl with the name of a class");
    }
    if (!given.containsKey(CatalogProperties.CATALOG_IMPL)) {
      written.remove(kinds.get(0));
      written.put(
          TYPE,
          Objects.requireNonNull(given.get(kinds.get(0)))
              .oneOf("rest", "jdbc", HADOOP, "hive", "glue", "nessie", "bigquery"));
    }
    CatalogSettings settings = new CatalogSettings(written);
    settings.requireComplete();
    return settings;
  }

  /**
   * Connects. The caller closes the result.
   *
   * @throws DestinationException with a message that is free of secrets
   */
  public Lake open() throws DestinationException {
    Map<String, String> properties = new HashMap<>();
    List<String> secrets = new ArrayList<>();
    try {
      written.forEach(
          (name, value) -> {
            Secret secret = new Secret(value);
            boolean hidden = secret.isReference() || IcebergUri.isLiteralSecret(name, value);
            String revealed = hidden ? secret.reveal() : value;
            properties.put(name.equals(TYPE) ? CatalogUtil.ICEBERG_CATALOG_TYPE : name, revealed);
            if (hidden) {
              secrets.add(revealed);
            }
          });
    } catch (CredentialException e) {
      throw new DestinationException(String.valueOf(e.getMessage()), false);
    }
    Complaints complaints = new Complaints(secrets);
    try {
      Configuration hadoop = hadoopOf(properties);
      return new Lake(
          load(properties, hadoop), complaints, () -> listWarehouse(properties, hadoop));
    } catch (RuntimeException | LinkageError e) {
      throw complaints.explained(e);
    }
  }

  /** A Hadoop catalog's names are directories, and a table's files name their directory. */
  public boolean canRename() {
    return !HADOOP.equals(written.get(TYPE))
        && !HadoopCatalog.class.getName().equals(written.get(CatalogProperties.CATALOG_IMPL));
  }

  /** The properties as given, with literal secrets masked. */
  Map<String, String> shown() {
    Map<String, String> shown = new LinkedHashMap<>(written);
    shown.replaceAll(
        (name, value) -> IcebergUri.isLiteralSecret(name, value) ? Redaction.MASK : value);
    return shown;
  }

  private static Configuration hadoopOf(Map<String, String> properties) {
    Configuration hadoop = new Configuration();
    hadoop.setClassLoader(CatalogSettings.class.getClassLoader());
    LocalFiles.install(hadoop);
    PropertyUtil.propertiesWithPrefix(properties, HADOOP_PREFIX).forEach(hadoop::set);
    return hadoop;
  }

  /**
   * A JDBC catalog answers without its storage. Other catalogs may hold the storage's credentials.
   */
  private void listWarehouse(Map<String, String> properties, Configuration hadoop) {
    String warehouse = properties.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "");
    if ("jdbc".equals(written.get(TYPE)) && OBJECT_STORE.matcher(warehouse).matches()) {
      try (FileIO io =
          CatalogUtil.loadFileIO(
              properties.get(CatalogProperties.FILE_IO_IMPL), properties, hadoop)) {
        if (io instanceof SupportsPrefixOperations store) {
          boolean unused =
              store
                  .listPrefix(LocationUtil.stripTrailingSlash(warehouse) + "/")
                  .iterator()
                  .hasNext();
        }
      }
    }
  }

  private Catalog load(Map<String, String> properties, Configuration hadoop) {
    String type = written.getOrDefault(TYPE, "");
    if (type.equals("jdbc")) {
      // DriverManager looks for drivers once in a JVM, which may have been for another job.
      ServiceLoader.load(Driver.class, hadoop.getClassLoader()).forEach(driver -> {});
      // The JDBC catalog's own default reads s3:// through Hadoop.
      properties.putIfAbsent(CatalogProperties.FILE_IO_IMPL, ResolvingFileIO.class.getName());
    } else if (type.equals("rest")) {
      properties.putIfAbsent("rest.client.connection-timeout-ms", "10000");
      properties.putIfAbsent("rest.client.socket-timeout-ms", "60000");
    }
    // After a rename, a new table of the old name would otherwise share the directory.
    properties.putIfAbsent(CatalogProperties.UNIQUE_TABLE_LOCATION, "true");
    String name = Objects.requireNonNullElse(properties.remove(NAME), "tideline");
    return CatalogUtil.buildIcebergCatalog(name, properties, hadoop);
  }

  private void requireComplete() {
    String type = written.getOrDefault(TYPE, "");
    List<String> needed =
        switch (type) {
          case "rest" -> List.of(CatalogProperties.URI);
          case "jdbc" -> List.of(CatalogProperties.URI, CatalogProperties.WAREHOUSE_LOCATION);
          case HADOOP -> List.of(CatalogProperties.WAREHOUSE_LOCATION);
          default -> List.of();
        };
    for (String name : needed) {
      if (written.getOrDefault(name, "").isEmpty()) {
        throw UriText.error("catalog-type=%s needs the parameter %s".formatted(type, name));
      }
    }
    String warehouse = written.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "");
    if (needed.contains(CatalogProperties.WAREHOUSE_LOCATION)
        && !warehouse.matches("(?s)(\\w+:)?/.*|\\$\\{.*")) {
      throw UriText.error(
          "warehouse must be an absolute location, such as file:///data/lake or s3://bucket/lake");
    }
    if (type.equals(HADOOP) && OBJECT_STORE.matcher(warehouse).matches()) {
      throw UriText.error(
          "catalog-type=hadoop commits by renaming a file, which object storage cannot do atomically; use a rest or jdbc catalog with this warehouse");
    }
  }
}
