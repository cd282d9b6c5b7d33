package io.tideline.core.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.schema.Column;

/**
 * Parses an expression's {@link Outline} with JSqlParser. No other class names that library, so a
 * feed without expressions never loads it.
 *
 * <p>The library's precedence is not quite MySQL's: it reads {@code a OR b XOR c} from the left. So
 * each operand is checked to bind as tightly as MySQL demands, and any other tree is refused.
 */
final class Parser {
  private static final int MOST_CHARACTERS = 4_096;
  private static final int MOST_DEPTH = 300;

  /** MySQL's levels of precedence, from the loosest. */
  private enum Level {
    OR,
    XOR,
    AND,
    NOT,
    PREDICATE,
    BIT_OR,
    BIT_AND,
    SUM,
    PRODUCT,
    SIGN,
    ATOM;

    @SuppressWarnings("EnumOrdinal") // The order of the levels is their meaning.
    Level tighter() {
      return values()[ordinal() + 1];
    }
  }

  private final Outline outline;
  private int depth;

  private Parser(Outline outline) {
    this.outline = outline;
  }

  static Syntax parse(String text) {
    if (text.length() > MOST_CHARACTERS) {
      throw new IllegalArgumentException(
          "it is longer than the limit of %d characters; split it over several entries"
              .formatted(MOST_CHARACTERS));
    }
    Outline outline = new Outline(text);
    if (outline.text().isEmpty()) {
      throw notSql();
    }
    CCJSqlParser parser = CCJSqlParserUtil.newParser(outline.text()).withAllowComplexParsing(true);
    try {
      Expression tree = parser.Expression();
      if (parser.getNextToken().kind != CCJSqlParserConstants.EOF) {
        throw notSql();
      }
      return new Parser(outline).operand(tree, Level.OR);
    } catch (ParseException e) {
      throw notSql();
    }
  }

  private Syntax operand(Expression node, Level least) {
    if (levelOf(node).compareTo(least) < 0) {
      throw new IllegalArgumentException(
          "the order of its operators is not clear; add parentheses");
    }
    if (++depth > MOST_DEPTH) {
      throw new IllegalArgumentException(
          "it chains more than the limit of %d operators; use IN, or several entries"
              .formatted(MOST_DEPTH));
    }
    Syntax syntax = convert(node);
    depth--;
    return syntax;
  }

  private Syntax convert(Expression node) {
    if (node instanceof Column leaf && leaf.getColumnName().startsWith("v")) {
      return outline.leaf(leaf.getColumnName());
    } else if (node instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
      return operand(list.get(0), Level.OR);
    } else if (node instanceof Function call) {
      return call(call);
    } else if (node instanceof CaseExpression choice) {
      return choice(choice);
    } else if (node instanceof SignedExpression signed) {
      Syntax operand = operand(signed.getExpression(), Level.SIGN);
      return signed.getSign() == '+' ? operand : new Syntax.Operation("-", operand);
    } else if (node instanceof NotExpression not) {
      return negated(true, operand(not.getExpression(), Level.NOT));
    } else if (node instanceof IsNullExpression test) {
      return negated(test.isNot(), predicate("ISNULL", test.getLeftExpression()));
    } else if (node instanceof IsBooleanExpression test) {
      return negated(
          test.isNot(),
          predicate(test.isTrue() ? "IS TRUE" : "IS FALSE", test.getLeftExpression()));
    } else if (node instanceof Between range) {
      return negated(
          range.isNot(),
          predicate(
              "BETWEEN",
              range.getLeftExpression(),
              range.getBetweenExpressionStart(),
              range.getBetweenExpressionEnd()));
    } else if (node instanceof InExpression in
        && in.getRightExpression() instanceof ParenthesedExpressionList<?> list) {
      List<Syntax> operands = new ArrayList<>();
      operands.add(operand(in.getLeftExpression(), Level.BIT_OR));
      list.forEach(item -> operands.add(operand(item, Level.OR)));
      return negated(in.isNot(), new Syntax.Operation("IN", operands));
    } else if (node instanceof LikeExpression like) {
      return negated(like.isNot(), like(like));
    } else if (node instanceof BinaryExpression pair) {
      Level level = levelOf(pair);
      return new Syntax.Operation(
          pair.getStringExpression(),
          operand(pair.getLeftExpression(), level == Level.PREDICATE ? level.tighter() : level),
          operand(pair.getRightExpression(), level.tighter()));
    }
    throw node instanceof ParenthesedExpressionList
        ? new IllegalArgumentException("a row of values, such as (a, b), is not supported")
        : notSql();
  }

  private Syntax call(Function call) {
    String name = outline.function(call.getName());
    if (name == null || call.getChainedParameters() != null || call.getNamedParameters() != null) {
      throw notSql();
    }
    List<Syntax> operands = new ArrayList<>();
    if (call.getParameters() instanceof ParenthesedExpressionList<?> enclosed) {
      operands.add(convert(enclosed));
    } else if (call.getParameters() != null) {
      call.getParameters().forEach(parameter -> operands.add(operand(parameter, Level.OR)));
    }
    return new Syntax.Operation(name, operands);
  }

  /** The operands are each condition and its result, then the result of ELSE. */
  private Syntax choice(CaseExpression choice) {
    Syntax subject =
        choice.getSwitchExpression() == null
            ? null
            : operand(choice.getSwitchExpression(), Level.OR);
    List<Syntax> operands = new ArrayList<>();
    for (WhenClause clause : choice.getWhenClauses()) {
      Syntax when = operand(clause.getWhenExpression(), Level.OR);
      operands.add(subject == null ? when : new Syntax.Operation("=", subject, when));
      operands.add(operand(clause.getThenExpression(), Level.OR));
    }
    operands.add(
        choice.getElseExpression() == null
            ? new Syntax.Literal(Literals.keyword("NULL"))
            : operand(choice.getElseExpression(), Level.OR));
    return new Syntax.Operation("CASE", operands);
  }

  private Syntax like(LikeExpression like) {
    return new Syntax.Operation(
        "LIKE",
        operand(like.getLeftExpression(), Level.BIT_OR),
        operand(like.getRightExpression(), Level.SIGN),
        like.getEscape() == null
            ? new Syntax.Literal(Term.literal(Type.TEXT, "\\"))
            : operand(like.getEscape(), Level.ATOM));
  }

  private Syntax predicate(String name, Expression... operands) {
    return new Syntax.Operation(
        name, Stream.of(operands).map(node -> operand(node, Level.BIT_OR)).toList());
  }

  private static Syntax negated(boolean not, Syntax syntax) {
    return not ? new Syntax.Operation("NOT", syntax) : syntax;
  }

  private static Level levelOf(Expression node) {
    if (node instanceof BinaryExpression pair) {
      return switch (pair.getStringExpression()) {
        case "OR" -> Level.OR;
        case "XOR" -> Level.XOR;
        case "AND" -> Level.AND;
        case "|" -> Level.BIT_OR;
        case "&" -> Level.BIT_AND;
        case "+", "-" -> Level.SUM;
        case "*", "/", "%", "DIV" -> Level.PRODUCT;
        default -> Level.PREDICATE;
      };
    } else if (node instanceof NotExpression) {
      return Level.NOT;
    } else if (node instanceof SignedExpression) {
      return Level.SIGN;
    }
    return node instanceof IsNullExpression
            || node instanceof IsBooleanExpression
            || node instanceof Between
            || node instanceof InExpression
        ? Level.PREDICATE
        : Level.ATOM;
  }

  private static IllegalArgumentException notSql() {
    return new IllegalArgumentException(
        "it cannot be parsed. Write it as after WHERE, with parentheses around a comparison that is itself compared or tested");
  }
}
