package io.tideline.job.config;

import io.tideline.core.settings.BadInputException;
import io.tideline.tikv.ClusterAccess;
import java.util.List;
import java.util.Locale;

/** {@code --pd}, {@code --ca}, {@code --cert} and {@code --key}. */
public final class ClusterFlags {
  public static final List<Flag> FLAGS = List.of(Flag.PD, Flag.CA, Flag.CERT, Flag.KEY);

  private ClusterFlags() {}

  public static ClusterAccess parse(ParsedFlags given) {
    String members = given.required(Flag.PD);
    ClusterAccess access;
    try {
      access =
          ClusterAccess.parse(
              members,
              given.text(Flag.CA),
              given.text(Flag.CERT),
              given.text(Flag.KEY),
              FlagRemedies.ACCESS);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
    if (access.tls() != null && members.toLowerCase(Locale.ROOT).contains("http://")) {
      throw new BadInputException(
          "--pd uses http, but --ca turns TLS on. Write https, or leave --ca out.");
    }
    return access;
  }
}
