package io.tideline.core.expression;

import com.google.common.base.Preconditions;
import io.tideline.codec.sql.Statement;
import io.tideline.codec.sql.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An expression with a placeholder for each column, literal and function name. The parser library
 * knows many dialects, and reads quotes, backslashes and many words unlike MySQL. In an outline it
 * meets only operators and keywords, and those in one spelling.
 */
final class Outline {
  private static final int MOST_NESTING = 16;

  private static final Pattern NUMBER =
      Pattern.compile("(?>(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?)(?![\\w$.]|[^\\x00-\\x7f])");
  private static final Pattern OPERATOR =
      Pattern.compile("<=>|->>?|<<|>>|[<>!]=|<>|&&|\\|\\||.", Pattern.DOTALL);
  private static final Pattern PASTED = Pattern.compile("[\\p{Z}\\p{Pi}\\p{Pf}]");
  private static final Set<String> PASSED =
      words(
          "= <> < <= > >= <=> + - * / % & | , AND OR XOR NOT IN BETWEEN LIKE IS DIV WHEN THEN ELSE");
  private static final Map<String, String> SYNONYMS = Map.of("&&", "AND", "||", "OR", "!=", "<>");

  /** These would otherwise be taken for columns, or be reported as mere syntax errors. */
  private static final Set<String> REFUSED =
      words(
          "REGEXP RLIKE ILIKE COLLATE BINARY SELECT EXISTS DISTINCT FROM FOR USING BOTH LEADING TRAILING DEFAULT"
              + " CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER CURRENT_ROLE LOCALTIME LOCALTIMESTAMP"
              + " UTC_DATE UTC_TIME UTC_TIMESTAMP");

  private final String sql;
  private final Statement tokens;
  private final List<String> parts = new ArrayList<>();
  private final Map<String, Syntax> leaves = new HashMap<>();
  private final Map<String, String> functions = new HashMap<>();

  /** The tokens that end an INTERVAL or a CAST, each with the token that follows that end. */
  private final Map<Integer, Integer> closers = new HashMap<>();

  private int next;
  private int openCases;

  Outline(String sql) {
    this.sql = sql;
    tokens = new Statement(sql);
    int end = 0;
    while (next < tokens.size()) {
      Token token = tokens.at(next);
      refuseComment(end, token.start());
      if (token.depth() + openCases > MOST_NESTING) {
        throw new IllegalArgumentException(
            "it is nested deeper than the limit of %d levels".formatted(MOST_NESTING));
      }
      read(token);
      end = tokens.at(next - 1).start() + tokens.at(next - 1).text().length();
    }
    refuseComment(end, sql.length());
  }

  String text() {
    return String.join(" ", parts);
  }

  Syntax leaf(String placeholder) {
    return Objects.requireNonNull(leaves.get(placeholder));
  }

  /** Null if a column or a literal stands where only a function's name can. */
  @Nullable String function(String placeholder) {
    return functions.get(placeholder);
  }

  private void read(Token token) {
    Integer after = closers.get(next);
    Matcher number = at(NUMBER, token);
    if (after != null) {
      parts.add(")");
      next = after;
    } else if (number.lookingAt()) {
      skipTo(number.end());
      addLeaf(new Syntax.Literal(Literals.number(number.group())));
    } else if (token.kind() == Token.Kind.STRING) {
      addLeaf(string());
    } else if (token.kind() == Token.Kind.SYMBOL) {
      symbol(operator());
    } else if (token.kind() == Token.Kind.QUOTED_NAME) {
      if (!token.text().equals("`" + token.unquoted().replace("`", "``") + "`")) {
        throw new IllegalArgumentException("a ` is not closed");
      }
      next++;
      column(token.unquoted());
    } else {
      next++;
      word(token);
    }
  }

  private void symbol(String symbol) {
    String usual = SYNONYMS.getOrDefault(symbol, symbol);
    if (PASSED.contains(usual) || usual.equals("(") || usual.equals(")")) {
      parts.add(usual);
    } else {
      throw new IllegalArgumentException(
          switch (symbol) {
            case "." -> "a column is named with its table; give its name alone";
            case "!" -> "the operator ! is not supported; use NOT";
            case "->", "->>" -> symbol + " must stand between a column and a path in quotes";
            default -> "the operator " + symbol + " is not supported";
          });
    }
  }

  private void word(Token token) {
    String word = token.text().toUpperCase(Locale.ROOT);
    if (PASTED.matcher(word).find()) {
      throw new IllegalArgumentException(
          "it has a non-breaking space or a curly quote outside its strings; type that again");
    }
    boolean afterIs = endsWith("IS") || endsWith("IS", "NOT");
    if (PASSED.contains(word)) {
      parts.add(word);
    } else if (afterIs && Set.of("NULL", "UNKNOWN", "TRUE", "FALSE").contains(word)) {
      parts.add(word.equals("UNKNOWN") ? "NULL" : word);
    } else if (Set.of("NULL", "TRUE", "FALSE").contains(word)) {
      addLeaf(new Syntax.Literal(Literals.keyword(word)));
    } else if (word.equals("CASE") || (word.equals("END") && openCases > 0 && followsOperand())) {
      openCases += word.equals("CASE") ? 1 : -1;
      parts.add(word);
    } else if (word.equals("MOD") && followsOperand()) {
      parts.add("%");
    } else if (REFUSED.contains(word) || (word.equals("MEMBER") && followsOperand())) {
      throw new IllegalArgumentException(word + " is not supported");
    } else if (word.equals("INTERVAL")) {
      interval();
    } else if (tokens.is(next, "(")) {
      addFunction(word.equals("CAST") ? cast() : word);
    } else if (isString(next)) {
      prefixed(word);
    } else if (word.matches("0X[0-9A-F]+|0B[01]+")) {
      throw new IllegalArgumentException("hex and bit literals are not supported; write a number");
    } else {
      column(token.text());
    }
  }

  private void prefixed(String word) {
    switch (word) {
      case "ESCAPE" -> parts.add(word);
      // TiDB stores the strings of a generated column with their character set.
      case "_UTF8MB4", "_UTF8" -> addLeaf(string());
      case "DATE", "TIMESTAMP" -> addLeaf(new Syntax.Operation(word, string()));
      default -> throw new IllegalArgumentException(word + " before a string is not supported");
    }
  }

  private void column(String name) {
    Syntax column = new Syntax.Column(name);
    if (next < tokens.size() && sql.startsWith("->", tokens.at(next).start())) {
      String arrow = operator();
      if (!isString(next)) {
        throw new IllegalArgumentException(arrow + " must be followed by a path in quotes");
      }
      column = new Syntax.Operation("JSON_EXTRACT", column, string());
      column = arrow.equals("->") ? column : new Syntax.Operation("JSON_UNQUOTE", column);
    }
    addLeaf(column);
  }

  /** {@code INTERVAL n DAY} becomes a call of "INTERVAL DAY". */
  private void interval() {
    int depth = tokens.at(next - 1).depth();
    for (int unit = next + 1; unit < tokens.size() && tokens.at(unit).depth() >= depth; unit++) {
      Token token = tokens.at(unit);
      if (token.depth() == depth
          && token.kind() == Token.Kind.WORD
          && token.text().matches("[A-Za-z_]+")) {
        closers.put(unit, unit + 1);
        addFunction("INTERVAL " + token.text().toUpperCase(Locale.ROOT));
        parts.add("(");
        return;
      }
    }
    throw new IllegalArgumentException("INTERVAL needs a number and a unit, such as 7 DAY");
  }

  /** {@code CAST(x AS DATE)} becomes a call of "CAST AS DATE". */
  private String cast() {
    int depth = tokens.at(next).depth();
    int as = -1;
    for (int i = next + 1; i < tokens.size(); i++) {
      if (tokens.at(i).depth() == depth + 1 && tokens.is(i, "AS")) {
        as = i;
      } else if (tokens.at(i).depth() == depth) {
        if (as >= 0) {
          closers.put(as, i + 1);
          return "CAST " + tokens.slice(as, i - 1).toUpperCase(Locale.ROOT).replaceAll("\\s+", " ");
        }
        break;
      }
    }
    throw new IllegalArgumentException("CAST needs AS and a type");
  }

  private Syntax string() {
    return new Syntax.Literal(Literals.string(tokens.at(next++).text()));
  }

  private boolean isString(int token) {
    return token < tokens.size() && tokens.at(token).kind() == Token.Kind.STRING;
  }

  private String operator() {
    Matcher operator = at(OPERATOR, tokens.at(next));
    Preconditions.checkState(operator.lookingAt());
    skipTo(operator.end());
    return operator.group();
  }

  private void addLeaf(Syntax leaf) {
    if (followsOperand()) {
      throw new IllegalArgumentException(
          "an operator is missing before " + tokens.at(next - 1).text());
    }
    leaves.put("v" + parts.size(), leaf);
    parts.add("v" + parts.size());
  }

  private void addFunction(String name) {
    Functions.require(name);
    functions.put("f" + parts.size(), name);
    parts.add("f" + parts.size());
  }

  private boolean followsOperand() {
    String last = parts.isEmpty() ? "" : parts.get(parts.size() - 1);
    return leaves.containsKey(last) || Set.of(")", "END", "NULL", "TRUE", "FALSE").contains(last);
  }

  private boolean endsWith(String... last) {
    return parts.size() >= last.length
        && parts.subList(parts.size() - last.length, parts.size()).equals(List.of(last));
  }

  /** TiDB runs the inside of some such comments, depending on its version. */
  private void refuseComment(int from, int to) {
    if (sql.substring(from, to).contains("/*")) {
      throw new IllegalArgumentException("/* comments */ are not supported");
    }
  }

  private Matcher at(Pattern pattern, Token token) {
    return pattern.matcher(sql).region(token.start(), sql.length());
  }

  private void skipTo(int offset) {
    while (next < tokens.size() && tokens.at(next).start() < offset) {
      next++;
    }
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }
}
