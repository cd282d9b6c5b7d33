package io.tideline.core.settings;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiPredicate;

/** What the sink URIs of all destinations have in common. */
public final class UriText {
  private UriText() {}

  public static String decode(String text) {
    try {
      return URLDecoder.decode(text, StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      throw error("a parameter has a broken % escape; write %25 for a percent sign");
    }
  }

  /** For the user and the password before a host, where a plus sign is no space. */
  public static String decodeUserInfo(String text) {
    return decode(text.replace("+", "%2B"));
  }

  /**
   * Reads what follows the question mark.
   *
   * @param takes returns whether it knows a parameter's name
   * @param names what to suggest for a name that it does not know
   */
  public static void readParameters(
      String query, BiPredicate<String, RawSetting> takes, Collection<String> names) {
    Set<String> seen = new HashSet<>();
    boolean afterSecret = false;
    for (String pair : query.split("&", -1)) {
      if (pair.isEmpty()) {
        continue;
      }
      int equals = pair.indexOf('=');
      String name = decode(equals < 0 ? pair : pair.substring(0, equals));
      String value = equals < 0 ? "" : decode(pair.substring(equals + 1));
      // With its '=' mistyped, a name runs on into its value.
      String shown = name.replaceFirst("(?s)[^\\w.-].*", "...");
      if (!takes.test(name, new RawSetting(value, "sink URI: " + shown))) {
        throw error(
            afterSecret
                ? "the parameter after a secret is unknown; correct its name, or write %26 for an & in the secret"
                : "unknown parameter '%s'; did you mean %s?"
                    .formatted(shown, Spelling.nearest(shown, names)));
      }
      if (!seen.add(name)) {
        throw error(name + " is given twice; keep one");
      }
      afterSecret = !Redaction.of(name, value).equals(value);
    }
  }

  public static IllegalArgumentException error(String message) {
    return new IllegalArgumentException("sink URI: " + message);
  }
}
