package io.tideline.job.config;

import io.tideline.codec.schema.Names;
import io.tideline.core.settings.BadInputException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * {@code --resnapshot} and {@code --skip-txn}.
 *
 * @param resnapshots each a {@link Names#key}
 */
public record Repairs(List<String> resnapshots, List<Long> skippedTxns) {
  private static final String NAME = "(?:`((?:[^`]|``)++)`|([^.`*]+))";
  private static final Pattern TABLE = Pattern.compile(NAME + "\\." + NAME);

  public static Repairs parse(ParsedFlags given) {
    return new Repairs(
        given.all(Flag.RESNAPSHOT).stream()
            .map(name -> table(Flag.RESNAPSHOT, name))
            .distinct()
            .toList(),
        given.all(Flag.SKIP_TXN).stream().map(Repairs::startTs).toList());
  }

  /** The {@link Names#key} in a flag's value. */
  public static String table(Flag flag, String given) {
    Matcher name = TABLE.matcher(given.strip());
    if (!name.matches()) {
      throw new BadInputException(
          flag
              + " takes one table, such as shop.orders. Put a name that holds a dot in backticks.");
    }
    return Names.key(part(name, 1), part(name, 3));
  }

  private static String part(Matcher name, int group) {
    return name.group(group) == null ? name.group(group + 1) : name.group(group).replace("``", "`");
  }

  private static long startTs(String given) {
    if (!given.strip().matches("[1-9]\\d{0,17}")) {
      throw new BadInputException(
          "--skip-txn takes a transaction's start ts, as the error that stopped the feed gives it.");
    }
    return Long.parseLong(given.strip());
  }
}
