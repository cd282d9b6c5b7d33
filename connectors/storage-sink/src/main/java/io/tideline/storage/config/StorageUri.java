package io.tideline.storage.config;

import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Redaction;
import io.tideline.core.settings.Secret;
import io.tideline.core.settings.UriText;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A sink URI in its parts. As in TiCDC, a plus sign is no space, and an underscore in a parameter's
 * name is a hyphen.
 *
 * @param path decoded, without a slash at either end
 * @param access the parameters that say how to reach the store
 */
public record StorageUri(
    String scheme,
    String host,
    String path,
    Map<String, RawSetting> access,
    Map<Parameter, RawSetting> settings) {
  private static final Pattern PARTS = Pattern.compile("(?s)([^:]+)://([^/?]*)([^?]*)\\??(.*)");

  static StorageUri parse(String text) {
    Matcher parts = PARTS.matcher(text.strip());
    if (!parts.matches()) {
      throw UriText.error("it must look like s3://bucket/prefix?protocol=csv");
    }
    if (text.strip().replaceFirst("(?s)\\?.*", "").matches("(?s)[^:]+://([^/]*@|[^/]*:.*@).*")) {
      throw UriText.error(
          "it has a user before the bucket; give access-key and secret-access-key as parameters");
    }
    if (parts.group(3).matches("(?s).*&[\\w-]+=.*")) {
      throw UriText.error("its parameters must follow a question mark");
    }
    String scheme = parts.group(1).toLowerCase(Locale.ROOT);
    List<String> accessNames = Access.namesOf(scheme);
    Map<String, RawSetting> access = new LinkedHashMap<>();
    Map<Parameter, RawSetting> settings = new EnumMap<>(Parameter.class);
    UriText.readParameters(
        Stream.of(parts.group(4).replace("+", "%2B").split("&", -1))
            .map(pair -> nameOf(pair) + pair.substring(nameOf(pair).length()))
            .collect(Collectors.joining("&")),
        (name, value) -> {
          Parameter parameter = Parameter.ofName(name);
          if (parameter != null) {
            settings.put(parameter, value);
          } else if (!value.value().isEmpty()) {
            access.put(name, value);
          }
          return parameter != null || accessNames.contains(name);
        },
        Stream.concat(accessNames.stream(), Stream.of(Parameter.values()).map(Parameter::uriName))
            .toList());
    String path =
        UriText.decodeUserInfo(parts.group(3)).replaceAll("/+", "/").replaceAll("^/|/$", "");
    if (path.chars().anyMatch(Character::isISOControl)) {
      throw UriText.error("its path has a control character; remove it");
    }
    return new StorageUri(scheme, parts.group(2), path, access, settings);
  }

  /** The URI, which need not be valid, with its literal secrets masked. */
  public static String withoutSecrets(String uri) {
    String[] halves = uri.split("[?&]", 2);
    String head = Redaction.of("", halves[0]);
    if (halves.length == 1) {
      return head;
    }
    StringJoiner shown = new StringJoiner("&", head + uri.charAt(halves[0].length()), "");
    boolean afterSecret = false;
    for (String pair : halves[1].split("&", -1)) {
      String name = nameOf(pair);
      boolean known = Parameter.ofName(name) != null || Access.isName(name);
      if (afterSecret && !known) {
        // The rest of a secret that holds a bare &.
        continue;
      }
      String value = pair.substring(Math.min(pair.length(), name.length() + 1));
      // An unknown name may be a secret's, mistyped.
      afterSecret = !value.isEmpty() && (!known || Access.isSecret(name)) && !isReference(value);
      shown.add(
          afterSecret ? name + "=" + Redaction.MASK : pair.replace(value, Redaction.of("", value)));
    }
    return shown.toString();
  }

  private static boolean isReference(String value) {
    try {
      return new Secret(UriText.decodeUserInfo(value)).isReference();
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static String nameOf(String pair) {
    return pair.replaceFirst("(?s)[^\\w.-].*", "").replace('_', '-').toLowerCase(Locale.ROOT);
  }
}
