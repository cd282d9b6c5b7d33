package io.tideline.storage.config;

import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Secret;
import io.tideline.core.settings.UriText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Translates TiCDC's parameters for reaching a store into the settings of Flink's file systems. */
final class Access {
  private static final List<String> S3 =
      List.of(
          "endpoint",
          "region",
          "access-key",
          "secret-access-key",
          "session-token",
          "force-path-style",
          "role-arn",
          "external-id",
          "provider",
          "storage-class",
          "sse",
          "sse-kms-key-id",
          "acl",
          "use-accelerate-endpoint");
  private static final List<String> GCS =
      List.of("endpoint", "credentials-file", "storage-class", "predefined-acl");
  private static final List<String> AZURE =
      List.of(
          "endpoint",
          "account-name",
          "account-key",
          "sas-token",
          "access-tier",
          "encryption-scope",
          "encryption-key");
  private static final Set<String> SECRETS =
      Set.of(
          "access-key",
          "secret-access-key",
          "session-token",
          "account-key",
          "sas-token",
          "encryption-key");

  private final StorageUri uri;
  private final Options options;
  private final Map<String, RawSetting> unread;
  private final Map<String, String> flink = new TreeMap<>();
  private final Map<String, Secret> secrets = new TreeMap<>();

  private Access(StorageUri uri, Options options) {
    this.uri = uri;
    this.options = options;
    unread = new LinkedHashMap<>(uri.access());
  }

  static List<String> namesOf(String scheme) {
    return switch (scheme) {
      case "s3" -> S3;
      case "gcs", "gs" -> GCS;
      case "azure", "azblob" -> AZURE;
      default -> List.of();
    };
  }

  static boolean isName(String name) {
    return S3.contains(name) || GCS.contains(name) || AZURE.contains(name);
  }

  static boolean isSecret(String name) {
    return SECRETS.contains(name);
  }

  static Location locationOf(StorageUri uri, Options options) {
    return new Access(uri, options).location();
  }

  private Location location() {
    if (uri.scheme().equals("file")) {
      if (!uri.host().isEmpty() || uri.path().isEmpty()) {
        throw UriText.error(
            "file:// needs an absolute path, and so three slashes: file:///data/feed");
      }
      return new Location("file", "", uri.path(), Map.of(), Map.of());
    }
    if (!uri.host().matches("[\\w.-]+")) {
      throw UriText.error(
          "a bucket's name must follow %s://; a server's address goes in endpoint"
              .formatted(uri.scheme()));
    }
    Location location =
        switch (uri.scheme()) {
          case "s3" -> s3();
          case "gcs", "gs" -> gcs();
          default -> azure();
        };
    unread.forEach(
        (name, value) -> {
          throw value.error(
              "is not supported by Flink's file systems; remove it, and " + wayOn(name));
        });
    return location;
  }

  private Location s3() {
    take("endpoint", value -> flink.put("s3.endpoint", endpoint(value)));
    take("region", value -> flink.put("s3.endpoint.region", value.value()));
    if (unread.containsKey("access-key") != unread.containsKey("secret-access-key")) {
      throw UriText.error("access-key and secret-access-key go together; give both or neither");
    }
    takeSecret("access-key", "s3.access-key");
    takeSecret("secret-access-key", "s3.secret-key");
    String pathStyle = "s3.path.style.access";
    take("force-path-style", value -> flink.put(pathStyle, String.valueOf(value.flag())));
    take(
        "provider",
        value -> {
          if (List.of("alibaba", "netease", "tencent").contains(value.value())) {
            flink.put(pathStyle, "false");
          }
        });
    if (unread.containsKey("use-accelerate-endpoint")
        && !unread.get("use-accelerate-endpoint").flag()) {
      unread.remove("use-accelerate-endpoint");
    }
    if (!flink.isEmpty() || !secrets.isEmpty()) {
      flink.putIfAbsent(pathStyle, String.valueOf(flink.containsKey("s3.endpoint")));
      // The two plugins spell these differently. Both would retry for longer than a checkpoint may
      // take.
      flink.put("s3.path-style-access", flink.get(pathStyle));
      flink.putAll(
          Map.of(
              "s3.max-client-retries",
              "2",
              "s3.max-error-retries",
              "3",
              "s3.attempts.maximum",
              "3",
              "s3.retry.limit",
              "2"));
      // Named last, so that the Hadoop plugin does not put the cluster's own tokens first.
      flink.put(
          "s3.aws.credentials.provider",
          (secrets.isEmpty()
                  ? "com.amazonaws.auth.DefaultAWSCredentialsProviderChain"
                  : "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider")
              + ",org.apache.flink.fs.s3.common.token.DynamicTemporaryAWSCredentialsProvider");
    }
    return new Location("s3", uri.host(), uri.path(), flink, secrets);
  }

  private Location gcs() {
    take("endpoint", value -> flink.put("gs.storage.root.url", endpoint(value) + "/"));
    take(
        "credentials-file",
        value -> {
          flink.put("gs.auth.service.account.enable", "true");
          flink.put("gs.auth.service.account.json.keyfile", value.value());
        });
    return new Location("gs", uri.host(), uri.path(), flink, secrets);
  }

  private Location azure() {
    RawSetting account = uri.access().get("account-name");
    if (account == null || !account.value().matches("[a-z0-9]+")) {
      throw UriText.error(
          uri.scheme() + ":// needs account-name, in lower-case letters and digits");
    }
    take("account-name", value -> {});
    String host = account.value() + ".blob.core.windows.net";
    takeSecret("account-key", "fs.azure.account.key." + host);
    takeSecret("sas-token", "fs.azure.sas." + uri.host() + "." + host);
    return new Location("wasbs", uri.host() + "@" + host, uri.path(), flink, secrets);
  }

  private void take(String name, Consumer<RawSetting> reader) {
    RawSetting value = unread.remove(name);
    if (value != null) {
      reader.accept(value);
      options.effective.put(
          name, isSecret(name) ? new Secret(value.value()).toString() : value.value());
    }
  }

  private void takeSecret(String name, String flinkKey) {
    take(name, value -> secrets.put(flinkKey, Secret.of(value, options.notes)));
  }

  private static String endpoint(RawSetting value) {
    if (!value.value().matches("https?://[^\\s/@?#]+(/[^\\s@?#]*)?")) {
      throw value.error("must be an address such as https://s3.example.com:9000");
    }
    return value.value().replaceFirst("/+$", "");
  }

  private static String wayOn(String name) {
    return switch (name) {
      case "session-token", "role-arn", "external-id" ->
          "give the credentials to Flink instead: in its s3.* settings, or in the AWS SDK's environment variables";
      case "storage-class", "access-tier" -> "set the class with a lifecycle rule of the bucket";
      case "acl", "predefined-acl" -> "grant access with a policy of the bucket";
      case "use-accelerate-endpoint" ->
          "give the accelerated address as endpoint, with force-path-style=false";
      case "endpoint" -> "let account-name decide the address";
      default -> "set the default encryption of the bucket";
    };
  }
}
