package io.tideline.core.expression;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.tideline.core.expression.Type.Kind;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** String functions. Lengths and positions count characters, or bytes in a binary string. */
final class Texts {
  private static final CharMatcher SPACE = CharMatcher.is(' ');
  private static final BigDecimal FAR = BigDecimal.valueOf(Integer.MAX_VALUE);

  private Texts() {}

  static Term length(Call call) {
    Term text = string(call, 0);
    boolean characters = call.name().startsWith("CHAR");
    return text.map(
        Type.INTEGER,
        value ->
            BigDecimal.valueOf(
                characters
                    ? Utf8.characters((String) value, text.type()).length
                    : ((String) value).length()));
  }

  static Term changeCase(Call call) {
    Term text = string(call, 0);
    Type type = text.type();
    boolean lower = call.name().startsWith("L");
    return type.isBinary()
        ? text
        : text.map(
            type,
            value -> {
              int[] changed =
                  IntStream.of(Utf8.characters((String) value, type))
                      .map(c -> inCase(c, lower))
                      .toArray();
              return Utf8.join(changed, 0, changed.length, type);
            });
  }

  static Term trim(Call call) {
    Term text = string(call, 0);
    return text.map(
        text.type(),
        value ->
            switch (call.name()) {
              case "LTRIM" -> SPACE.trimLeadingFrom((String) value);
              case "RTRIM" -> SPACE.trimTrailingFrom((String) value);
              default -> SPACE.trimFrom((String) value);
            });
  }

  static Term concat(Call call) {
    List<Term> parts = call.all(type -> type.kind() == Kind.STRING || type.isInteger());
    List<Term> strings = parts.stream().filter(part -> part.is(Kind.STRING)).toList();
    return Term.strict(
        strings.isEmpty() ? Type.TEXT : Collation.merge(call, strings),
        parts,
        values -> Stream.of(values).map(Object::toString).collect(Collectors.joining()));
  }

  /** LEFT and RIGHT. */
  static Term end(Call call) {
    Type type = string(call, 0).type();
    return Term.strict(
        type,
        List.of(call.get(0), count(call, 1)),
        values -> {
          int[] text = Utf8.characters((String) values[0], type);
          int count = Math.max(0, Math.min((int) values[1], text.length));
          int from = call.name().equals("LEFT") ? 0 : text.length - count;
          return Utf8.join(text, from, from + count, type);
        });
  }

  static Term substring(Call call) {
    Type type = string(call, 0).type();
    Term length = call.size() == 3 ? count(call, 2) : Term.literal(Type.INTEGER, Integer.MAX_VALUE);
    return Term.strict(
        type,
        List.of(call.get(0), count(call, 1), length),
        values -> {
          int[] text = Utf8.characters((String) values[0], type);
          int position = (int) values[1];
          int from = position < 0 ? text.length + position : position - 1;
          return from < 0 || from >= text.length || (int) values[2] <= 0
              ? ""
              : Utf8.join(text, from, from + Math.min((int) values[2], text.length - from), type);
        });
  }

  /** The delimiter is matched by its bytes, whatever the collation. */
  static Term substringIndex(Call call) {
    return Term.strict(
        string(call, 0).type(),
        List.of(call.get(0), string(call, 1), count(call, 2)),
        values -> {
          String delimiter = (String) values[1];
          if (delimiter.isEmpty()) {
            return "";
          }
          List<String> parts = Splitter.on(delimiter).splitToList((String) values[0]);
          int count = (int) values[2];
          int kept = Math.min(Math.abs(count), parts.size());
          int from = count < 0 ? parts.size() - kept : 0;
          return String.join(delimiter, parts.subList(from, from + kept));
        });
  }

  /** The result has the collation of the first operand alone. */
  static Term replace(Call call) {
    List<Term> strings = call.all(operand -> operand.kind() == Kind.STRING);
    Type type = call.get(0).type();
    if (!type.isBinary() && strings.stream().anyMatch(string -> string.type().isBinary())) {
      throw call.refused("it would put bytes into text");
    }
    return Term.strict(
        type,
        strings,
        values ->
            values[1].equals("")
                ? values[0]
                : ((String) values[0]).replace((String) values[1], (String) values[2]));
  }

  static Term binary(Call call) {
    Term text = string(call, 0);
    return text.map(Type.string("binary", text.type().coercible()), bytes -> bytes);
  }

  private static Term string(Call call, int index) {
    return call.get(index, type -> type.kind() == Kind.STRING);
  }

  /** An operand as an {@link Integer}. No string is long enough to tell a larger one from that. */
  private static Term count(Call call, int index) {
    return call.get(index, Type.INTEGER::equals)
        .map(Type.INTEGER, value -> ((BigDecimal) value).min(FAR).max(FAR.negate()).intValue());
  }

  private static int inCase(int c, boolean lower) {
    // These letters came after Unicode 13, so their case depends on the versions of Java and TiDB.
    if (c == 0x2C2F
        || c == 0x2C5F
        || c == 0xA7C0
        || c == 0xA7C1
        || (c >= 0xA7CB && c <= 0xA7DC)
        || (c >= 0x10570 && c <= 0x105BC)) {
      throw new EvaluationException(
          "the case of a letter that is newer than Unicode 13 is not known");
    }
    return lower ? Character.toLowerCase(c) : Character.toUpperCase(c);
  }
}
