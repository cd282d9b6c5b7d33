package io.tideline.iceberg.config;

import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Redaction;
import io.tideline.core.settings.Secret;
import io.tideline.core.settings.Spelling;
import io.tideline.core.settings.UriText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * The parameters of {@code iceberg://?name=value&...}.
 *
 * @param own those that a {@link Parameter} names
 * @param catalog all others, which are Iceberg's catalog properties
 */
public record IcebergUri(Map<String, RawSetting> own, Map<String, RawSetting> catalog) {
  private static final Pattern SHAPE = Pattern.compile("(?is)iceberg:///?\\?(.*)");
  private static final Pattern NAME = Pattern.compile("[A-Za-z][\\w.:-]*");
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(?i)header\\..*|.*(password|secret|connection-string|sas-token|credentials-json).*|.*(credential|token|key)|urn:.*");
  private static final Pattern SECRET_IN_VALUE =
      Pattern.compile("(?is).*(://[^/@]*:.*@|[?&;][\\w-]*(password|pwd|secret|token|key)=).*");
  private static final Pattern NAMESPACED =
      Pattern.compile(
          "(s3|client|http-client|rest|header|jdbc|hadoop|gcs|adls|glue|table-default|table-override|lock)[.-].+");
  private static final List<String> OWN =
      Stream.of(Parameter.values())
          .map(parameter -> parameter.inUri)
          .filter(Objects::nonNull)
          .toList();
  private static final List<String> COMMON =
      Stream.concat(
              OWN.stream(),
              Stream.of(
                  "catalog-type",
                  "catalog-impl",
                  "catalog-name",
                  "type",
                  "uri",
                  "warehouse",
                  "io-impl",
                  "prefix",
                  "credential",
                  "token",
                  "scope",
                  "oauth2-server-uri",
                  "audience",
                  "resource",
                  "clients"))
          .toList();

  static IcebergUri parse(String text) {
    Matcher shape = SHAPE.matcher(text.strip());
    if (!shape.matches()) {
      throw UriText.error(
          "write it as iceberg://?catalog-type=rest&uri=http://catalog:8181, with nothing before the question mark");
    }
    IcebergUri uri = new IcebergUri(new LinkedHashMap<>(), new LinkedHashMap<>());
    boolean afterSecret = false;
    for (String pair : shape.group(1).split("&", -1)) {
      if (pair.isEmpty()) {
        continue;
      }
      String name = nameOf(pair);
      if (afterSecret && !isKnown(pair)) {
        throw UriText.error(
            "the parameter after a secret is unknown; write %26 for an & in the secret, or put the secret last");
      }
      requireName(name, pair);
      RawSetting value = new RawSetting(UriText.decodeUserInfo(valueOf(pair)), "sink URI: " + name);
      if ((OWN.contains(name) ? uri.own : uri.catalog).put(name, value) != null) {
        throw UriText.error(name + " is given twice; keep one");
      }
      afterSecret = isLiteralSecret(name, value.value());
    }
    return uri;
  }

  /** The URI need not be valid. One without a literal secret is returned as it is. */
  public static String withoutSecrets(String uri) {
    int query = uri.indexOf('?') + 1;
    StringJoiner shown = new StringJoiner("&", Redaction.of("", uri.substring(0, query)), "");
    boolean afterSecret = false;
    for (String pair : uri.substring(query).split("&", -1)) {
      if (afterSecret && !isKnown(pair)) {
        // The rest of a secret that holds a bare &.
        continue;
      }
      // With its '=' mistyped, a name runs on into its value.
      String name = pair.replaceFirst("(?s)[^\\w./-].*", "");
      boolean wellFormed = pair.startsWith(name + "=");
      afterSecret =
          wellFormed
              ? isLiteralSecret(name, decoded(valueOf(pair)))
              : SECRET_NAME.matcher(name).matches() || isLiteralSecret(nameOf(pair), decoded(pair));
      shown.add(afterSecret ? name + "=" + Redaction.MASK : pair);
    }
    return shown.toString();
  }

  static boolean isLiteralSecret(String name, String value) {
    return !value.isEmpty()
        && !new Secret(value).isReference()
        && !name.equalsIgnoreCase("header.X-Iceberg-Access-Delegation")
        && (SECRET_NAME.matcher(name).matches() || SECRET_IN_VALUE.matcher(value).matches());
  }

  /** A catalog may read any property, so only a name that is close to a common one is refused. */
  private static void requireName(String name, String pair) {
    if (!pair.contains("=") || !NAME.matcher(name).matches()) {
      throw UriText.error("each parameter must be written as name=value");
    }
    if (name.equals("protocol")) {
      throw UriText.error("Iceberg tables take no protocol; remove that parameter");
    }
    String nearest = Spelling.nearest(name, COMMON);
    if (!nearest.equals(name)
        && LevenshteinDistance.getDefaultInstance().apply(nearest, name.toLowerCase(Locale.ROOT))
            <= Math.min(2, nearest.length() / 3)) {
      throw UriText.error("unknown parameter '%s'; did you mean %s?".formatted(name, nearest));
    }
  }

  private static boolean isKnown(String pair) {
    return pair.isEmpty()
        || (pair.contains("=")
            && (COMMON.contains(nameOf(pair)) || NAMESPACED.matcher(nameOf(pair)).matches()));
  }

  private static String nameOf(String pair) {
    return pair.split("=", 2)[0];
  }

  private static String valueOf(String pair) {
    return pair.substring(pair.indexOf('=') + 1);
  }

  private static String decoded(String text) {
    try {
      return UriText.decodeUserInfo(text);
    } catch (IllegalArgumentException e) {
      return text;
    }
  }
}
