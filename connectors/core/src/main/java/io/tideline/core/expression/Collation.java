package io.tideline.core.expression;

import com.google.common.base.CharMatcher;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The collations that are supported, as TiDB's new collation framework has them. */
enum Collation {
  /** Bytes, with trailing spaces. */
  BYTES,
  /** Bytes, without trailing spaces. */
  PADDED,
  /** One weight for each character, without case, most accents and trailing spaces. */
  GENERAL;

  private static final int REPLACEMENT = 0xFFFD;

  /** First and last of the ranges where a general_ci weight is the capital of the base letter. */
  private static final int[] FOLDED = {
    0x61, 0x17F, 0x183, 0x199, 0x1A0, 0x233, 0x253, 0x25B, 0x260, 0x260, 0x263, 0x263, 0x268, 0x269,
    0x26F, 0x26F, 0x272, 0x275, 0x280, 0x280, 0x283, 0x283, 0x288, 0x288, 0x28A, 0x28B, 0x292,
    0x292, 0x345, 0x345, 0x386, 0x3D6, 0x3DB, 0x3F2, 0x400, 0x40E, 0x430, 0x481, 0x48D, 0x4C4,
    0x4C8, 0x4C8, 0x4CC, 0x4CC, 0x4D0, 0x4F5, 0x4F8, 0x4F9, 0x561, 0x586, 0x1E00, 0x1EF9, 0x1F00,
    0x1FBA, 0x1FBC, 0x1FC8, 0x1FCA, 0x1FCA, 0x1FCC, 0x1FD2, 0x1FD6, 0x1FDA, 0x1FE0, 0x1FE2, 0x1FE4,
    0x1FEA, 0x1FEC, 0x1FF8, 0x1FFA, 0x1FFA, 0x1FFC, 0x1FFC, 0x2170, 0x217F, 0x24D0, 0x24E9, 0xFF41,
    0xFF5A
  };

  private static final Map<Integer, Integer> WEIGHTS = foldedWeights();

  static Collation of(Type string) {
    return switch (string.collation()) {
      case "binary", "utf8mb4_0900_bin" -> BYTES;
      case "utf8mb4_bin", "utf8_bin", "ascii_bin", "latin1_bin" -> PADDED;
      case "utf8mb4_general_ci", "utf8_general_ci" -> GENERAL;
      default ->
          throw new IllegalArgumentException(
              "the collation %s is not supported; to compare bytes, use CAST(... AS BINARY)"
                  .formatted(string.collation()));
    };
  }

  /** The type of strings that meet in one call. A column's collation prevails over a literal's. */
  static Type merge(Call call, List<Term> strings) {
    boolean coercible = strings.stream().allMatch(term -> term.type().coercible());
    List<String> names =
        strings.stream()
            .map(Term::type)
            .filter(type -> type.coercible() == coercible)
            .map(Type::collation)
            .distinct()
            .toList();
    if (coercible && names.contains("binary")) {
      return Type.string("binary", true);
    }
    if (names.size() > 1) {
      throw call.refused("it mixes the collations " + String.join(" and ", names));
    }
    String name = names.get(0);
    for (Term term : strings) {
      if (!term.type().collation().equals(name) && !converts(term, name)) {
        throw call.refused("an operand may not fit the character set of " + name);
      }
    }
    return Type.string(name, coercible);
  }

  int compare(String left, String right) {
    return switch (this) {
      case BYTES -> left.compareTo(right);
      case PADDED -> unpadded(left).compareTo(unpadded(right));
      case GENERAL -> compareWeights(Utf8.decode(unpadded(left)), Utf8.decode(unpadded(right)));
    };
  }

  int weight(int character) {
    if (this != GENERAL) {
      return character;
    }
    return character > Character.MAX_VALUE
        ? REPLACEMENT
        : WEIGHTS.getOrDefault(character, character);
  }

  private int compareWeights(String left, String right) {
    int[] a = left.codePoints().toArray();
    int[] b = right.codePoints().toArray();
    for (int i = 0; i < Math.max(a.length, b.length); i++) {
      // TiDB 8.5 takes this character for a decoding error, and then calls any two strings equal.
      if ((i < a.length && a[i] == REPLACEMENT) || (i < b.length && b[i] == REPLACEMENT)) {
        throw new EvaluationException(
            "a comparison under general_ci meets U+FFFD, so use LIKE or CAST(... AS BINARY)");
      }
      int order =
          Integer.compare(i < a.length ? weight(a[i]) : -1, i < b.length ? weight(b[i]) : -1);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  private static boolean converts(Term string, String collation) {
    if (string.type().isBinary()) {
      return false;
    }
    int highest = collation.startsWith("utf8_") ? Character.MAX_VALUE : Byte.MAX_VALUE;
    return collation.equals("binary")
        || collation.startsWith("utf8mb4_")
        || (string.constant() instanceof String bytes
            && Utf8.decode(bytes).codePoints().allMatch(character -> character <= highest));
  }

  private static String unpadded(String text) {
    return CharMatcher.is(' ').trimTrailingFrom(text);
  }

  private static Map<Integer, Integer> foldedWeights() {
    Map<Integer, Integer> weights = new HashMap<>();
    for (int range = 0; range < FOLDED.length; range += 2) {
      for (int c = FOLDED[range]; c <= FOLDED[range + 1]; c++) {
        String parts = Normalizer.normalize(Character.toString(c), Normalizer.Form.NFD);
        // Short i and the Greek vowels with oxia stay letters of their own.
        boolean keepsAccent = c == 0x439 || (c >= 0x1F71 && c <= 0x1F7D && c % 2 == 1);
        boolean accented = parts.length() > 1 && Character.isLetter(c) && !keepsAccent;
        weights.put(c, Character.toUpperCase(accented ? parts.codePointAt(0) : c));
      }
    }
    weights.put(0xDF, (int) 'S'); // Sharp s.
    weights.put(0x3F2, 0x3A3); // Lunate sigma.
    return weights;
  }
}
