package io.tideline.mysql.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What SHOW GRANTS says of the session's user and its active roles. */
final class Grants {
  private static final Pattern LINE =
      Pattern.compile(
          "(?s)GRANT (.+?) ON (\\*|`(?:[^`]|``)*`|[^.\\s]+)\\.(\\*|`(?:[^`]|``)*`|\\S+) TO .*");

  private record Grant(Set<String> privileges, Pattern database, String table) {}

  private final List<Grant> grants = new ArrayList<>();

  Grants(List<String> lines) {
    for (String line : lines) {
      Matcher grant = LINE.matcher(line);
      if (grant.matches()) {
        grants.add(
            new Grant(
                Set.copyOf(List.of(grant.group(1).split(", ?", -1))),
                patternOf(unquoted(grant.group(2))),
                unquoted(grant.group(3))));
      }
    }
  }

  /**
   * Those of the privileges that no grant gives. An asterisk asks for a whole database, or for all.
   */
  List<String> missing(List<String> privileges, String database, String table) {
    return privileges.stream()
        .filter(
            privilege ->
                grants.stream()
                    .noneMatch(
                        grant ->
                            (grant.privileges.contains(privilege)
                                    || grant.privileges.contains("ALL PRIVILEGES"))
                                && grant.database.matcher(database).matches()
                                && (grant.table.equals("*")
                                    || grant.table.equalsIgnoreCase(table))))
        .toList();
  }

  /** A database's name in a grant is a LIKE pattern. */
  private static Pattern patternOf(String database) {
    String regex =
        Pattern.compile("(?s)\\\\?.")
            .matcher(database)
            .replaceAll(
                part ->
                    Matcher.quoteReplacement(
                        switch (part.group()) {
                          case "%", "*" -> ".*";
                          case "_" -> ".";
                          default ->
                              Pattern.quote(
                                  part.group()
                                      .substring(
                                          part.group().length() > 1 && part.group().startsWith("\\")
                                              ? 1
                                              : 0));
                        }));
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
  }

  private static String unquoted(String name) {
    return name.startsWith("`") ? name.substring(1, name.length() - 1).replace("``", "`") : name;
  }
}
