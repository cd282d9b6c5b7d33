package io.tideline.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes literal secrets out of settings that are shown or stored. References stay. */
public final class Redaction {
  public static final String MASK = "xxxxx";
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(?i).*(password|secret|token|access-key|private-key|jaas\\.config|keystore\\.key)");
  private static final Pattern URL_PASSWORD =
      Pattern.compile("(?s)([\\w+]+://[^:/@]*:)(.*)(@[^@]*)");

  private Redaction() {}

  /** A setting's value, given its name or dotted key. */
  public static String of(String name, String value) {
    if (SECRET_NAME.matcher(name).matches()) {
      return value.isEmpty() ? value : new Secret(value).toString();
    }
    Matcher url = URL_PASSWORD.matcher(value);
    String shown = url.matches() ? url.group(1) + new Secret(url.group(2)) + url.group(3) : value;
    // Storage URIs carry their keys as parameters.
    return shown.contains("://")
        ? shown.replaceAll("(?i)([?&][\\w-]*(?:key|token)=)[^&]+", "$1" + MASK)
        : shown;
  }

  /**
   * A sink URI, which need not be valid. One without a literal secret is returned as it is.
   *
   * @param isParameter whether the destination knows a name
   */
  public static String ofUri(String uri, Predicate<String> isParameter) {
    int question = uri.indexOf('?');
    if (question < 0) {
      return of("", uri);
    }
    StringJoiner shown = new StringJoiner("&", of("", uri.substring(0, question + 1)), "");
    boolean afterSecret = false;
    for (String pair : uri.substring(question + 1).split("&", -1)) {
      int equals = pair.indexOf('=');
      String name = decoded(equals < 0 ? pair : pair.substring(0, equals));
      if (afterSecret && !isParameter.test(name)) {
        // The rest of a secret that holds a bare &.
        continue;
      }
      String value = equals < 0 ? "" : decoded(pair.substring(equals + 1));
      String safe = of(name, value);
      afterSecret = !safe.equals(value);
      shown.add(afterSecret ? name + "=" + URLEncoder.encode(safe, UTF_8) : pair);
    }
    return shown.toString();
  }

  private static String decoded(String text) {
    try {
      return UriText.decode(text);
    } catch (IllegalArgumentException e) {
      return text;
    }
  }
}
