package io.tideline.formats.protocol;

import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Secret;
import io.tideline.core.settings.UriText;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a schema registry is.
 *
 * @param url without credentials or a final slash
 */
public record RegistryAddress(String url, @Nullable Secret user, @Nullable Secret password)
    implements Serializable {
  private static final Pattern SHAPE =
      Pattern.compile(
          "(?i)(https?://)(?:([^:/@]+):(.+)@)?((?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?(?:/[\\w./~-]*?)??)/*");

  public static RegistryAddress of(RawSetting given, List<String> notes) {
    Matcher parts = SHAPE.matcher(given.value().strip());
    if (!parts.matches()) {
      throw given.error("must be http[s]://[user:password@]host[:port][/path]");
    }
    String url = parts.group(1) + parts.group(4);
    if (parts.group(2) == null) {
      return new RegistryAddress(url, null, null);
    }
    RawSetting password =
        new RawSetting(UriText.decodeUserInfo(parts.group(3)), given.place() + "'s password");
    return new RegistryAddress(
        url, new Secret(UriText.decodeUserInfo(parts.group(2))), Secret.of(password, notes));
  }
}
