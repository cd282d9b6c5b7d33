package io.tideline.core.expression;

import io.tideline.core.expression.Type.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** LIKE. Trailing spaces count in every collation. */
final class Like {
  private static final int ANY = -1;
  private static final int ONE = -2;

  private Like() {}

  static Term bind(Call call) {
    List<Term> both = call.all(type -> type.kind() == Kind.STRING).subList(0, 2);
    String escape = call.constantText(2, "ESCAPE");
    if (!escape.matches("[!-~]")) {
      throw call.refused("ESCAPE must be one ASCII character");
    }
    Type type = Collation.merge(call, both);
    // TiDB 8.5 matches bytes under this collation, so that _ is not one character.
    if (type.collation().equals("utf8mb4_0900_bin")) {
      throw call.refused("under utf8mb4_0900_bin, use CAST(... AS BINARY)");
    }
    Collation collation = Collation.of(type);
    return Term.strict(
        Type.INTEGER,
        both,
        values ->
            Logic.of(
                matches(
                    IntStream.of(Utf8.characters((String) values[0], type))
                        .map(collation::weight)
                        .toArray(),
                    pattern(
                        Utf8.characters((String) values[1], type), escape.charAt(0), collation))));
  }

  /** Weights and wildcards. */
  private static int[] pattern(int[] characters, char escape, Collation collation) {
    IntStream.Builder pattern = IntStream.builder();
    int at = 0;
    while (at < characters.length) {
      int c = characters[at++];
      if (c == escape) {
        pattern.add(collation.weight(at < characters.length ? characters[at++] : c));
      } else {
        pattern.add(c == '%' ? ANY : c == '_' ? ONE : collation.weight(c));
      }
    }
    return pattern.build().toArray();
  }

  /** After a mismatch only the last % takes one more character, which bounds the time. */
  private static boolean matches(int[] text, int[] pattern) {
    int t = 0;
    int p = 0;
    int afterAny = -1;
    int takenUpTo = 0;
    while (t < text.length) {
      if (p < pattern.length && pattern[p] == ANY) {
        afterAny = ++p;
        takenUpTo = t;
      } else if (p < pattern.length && (pattern[p] == ONE || pattern[p] == text[t])) {
        p++;
        t++;
      } else if (afterAny >= 0) {
        p = afterAny;
        t = ++takenUpTo;
      } else {
        return false;
      }
    }
    return Arrays.stream(pattern, p, pattern.length).allMatch(part -> part == ANY);
  }
}
