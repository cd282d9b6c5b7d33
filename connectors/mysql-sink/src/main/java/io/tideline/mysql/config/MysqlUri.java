package io.tideline.mysql.config;

import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Redaction;
import io.tideline.core.settings.Secret;
import io.tideline.core.settings.UriText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of {@code mysql://user:password@host:port/?parameters}.
 *
 * @param password as written, without its escapes; null if there is none
 */
public record MysqlUri(
    boolean ssl,
    String user,
    @Nullable RawSetting password,
    String host,
    int port,
    Map<String, RawSetting> parameters) {
  private static final Pattern AFTER_USER =
      Pattern.compile("(?s)(\\[[0-9a-fA-F:.]+]|[\\w.-]+)(?::(\\d{1,5}))?(?:/[^?]*)?(?:\\?(.*))?");
  private static final List<String> NAMES =
      Stream.concat(
              Stream.of(Parameter.values())
                  .map(parameter -> parameter.inUri)
                  .filter(Objects::nonNull),
              Parameter.WITHOUT_EFFECT.stream())
          .toList();

  static MysqlUri parse(String text) {
    String uri = text.strip();
    int start = uri.indexOf("://") + 3;
    int at = uri.lastIndexOf('@');
    Matcher rest = AFTER_USER.matcher(uri.substring(Math.max(start, at + 1)));
    int port =
        rest.matches() ? Integer.parseInt(Objects.requireNonNullElse(rest.group(2), "4000")) : 0;
    // An @ in a parameter would have the password sent to whatever follows it.
    String beforeHost = uri.substring(0, Math.max(0, at));
    boolean atInParameter = NAMES.stream().anyMatch(name -> beforeHost.contains("?" + name + "="));
    if (port < 1 || port > 65535 || atInParameter) {
      throw UriText.error(
          "write it as mysql://user:password@host:port/, with one host, and %40 for an @ in a parameter");
    }
    Map<String, RawSetting> parameters = new LinkedHashMap<>();
    UriText.readParameters(
        Objects.requireNonNullElse(rest.group(3), ""),
        (name, value) -> {
          if (name.equals("protocol") || name.startsWith("dry-run")) {
            throw UriText.error(
                name.equals("protocol")
                    ? "a database takes no protocol; remove that parameter"
                    : "dry-run is not supported; use blackhole:// to write nothing");
          }
          parameters.put(name, value);
          return NAMES.contains(name);
        },
        NAMES);
    String[] account = uri.substring(start, Math.max(start, at)).split(":", 2);
    if (account[0].startsWith("${")) {
      throw UriText.error("only the password can be a reference; write the user's name out");
    }
    String password = account.length < 2 ? "" : account[1];
    return new MysqlUri(
        uri.substring(0, start).toLowerCase(Locale.ROOT).endsWith("+ssl://"),
        account[0].isEmpty() ? "root" : UriText.decodeUserInfo(account[0]),
        password.isEmpty()
            ? null
            : new RawSetting(UriText.decodeUserInfo(password), "sink URI: the password"),
        rest.group(1).replaceAll("[\\[\\]]", ""),
        port,
        parameters);
  }

  /** The password runs to the last @, so one with a bare ? or / is masked whole. */
  public static String withoutSecrets(String uri) {
    int start = uri.indexOf("://") + 3;
    int colon = uri.indexOf(':', start);
    int at = uri.lastIndexOf('@');
    if (at < 0 && colon >= 0 && !AFTER_USER.matcher(uri.substring(start).strip()).matches()) {
      // With the @ forgotten, a password stands where the port should.
      return uri.substring(0, colon + 1) + Redaction.MASK;
    }
    if (colon < 0 || at < colon) {
      return Redaction.ofUri(uri, NAMES::contains);
    }
    String password = uri.substring(colon + 1, at);
    boolean isReference =
        new Secret(password.replaceAll("(?i)^(%24|\\$)%7B(\\w+)(%3A|:)(.*)%7D$", "\\${$2:$4}"))
            .isReference();
    return uri.substring(0, colon + 1)
        + (isReference || password.isEmpty() ? password : Redaction.MASK)
        + Redaction.ofUri(uri.substring(at), NAMES::contains);
  }
}
