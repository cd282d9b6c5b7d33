package io.tideline.job.config;

import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.TlsFiles;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code --pd}, {@code --ca}, {@code --cert} and {@code --key}. */
public final class ClusterFlags {
  public static final List<Flag> FLAGS = List.of(Flag.PD, Flag.CA, Flag.CERT, Flag.KEY);

  private static final Pattern PD_ADDRESS =
      Pattern.compile("(?i)(?:(https?)://)?((?:[a-z0-9.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5}))/?");

  private ClusterFlags() {}

  public static ClusterAccess parse(ParsedFlags given) {
    boolean tls = given.has(Flag.CA);
    if (given.has(Flag.CERT) != given.has(Flag.KEY) || (given.has(Flag.CERT) && !tls)) {
      throw new BadInputException("--cert and --key go together, and need --ca. Give all three.");
    }
    return new ClusterAccess(
        Arrays.stream(given.required(Flag.PD).split(",", -1))
            .map(member -> address(member, tls))
            .toList(),
        tls
            ? new TlsFiles(given.required(Flag.CA), given.text(Flag.CERT), given.text(Flag.KEY))
            : null);
  }

  private static String address(String given, boolean tls) {
    Matcher address = PD_ADDRESS.matcher(given.strip());
    if (!address.matches() || Integer.parseInt(address.group(3)) > 65535) {
      throw new BadInputException(
          "--pd must list PD members as host:port, such as pd1:2379,pd2:2379.");
    }
    if (address.group(1) != null && address.group(1).equalsIgnoreCase("https") != tls) {
      throw new BadInputException(
          tls
              ? "--pd uses http, but --ca turns TLS on. Write https, or leave --ca out."
              : "--pd uses https, and TLS needs --ca, with --cert and --key if the cluster asks for them.");
    }
    return address.group(2);
  }
}
