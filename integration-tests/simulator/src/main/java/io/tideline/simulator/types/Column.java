package io.tideline.simulator.types;

import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * A column definition. Start from {@link Columns}; each modifier returns a copy.
 *
 * @param expression empty unless the column is generated
 */
public record Column(
    String name,
    ColumnType type,
    boolean nullable,
    boolean inPrimaryKey,
    @Nullable Cell declaredDefault,
    String expression,
    boolean stored) {

  /** Makes this column part of the primary key, in table order. */
  public Column primaryKey() {
    return new Column(name, type, false, true, declaredDefault, expression, stored);
  }

  public Column notNull() {
    return new Column(name, type, false, inPrimaryKey, declaredDefault, expression, stored);
  }

  public Column defaultValue(Object value) {
    return new Column(name, type, nullable, inPrimaryKey, type.cell(value), expression, stored);
  }

  public Column named(String newName) {
    return new Column(newName, type, nullable, inPrimaryKey, declaredDefault, expression, stored);
  }

  /** A generated column that is not stored, and so takes no value. */
  public Column virtual(String sql) {
    return new Column(name, type, nullable, inPrimaryKey, null, sql, false);
  }

  /** A stored generated column. Nothing evaluates the expression: the workload gives the value. */
  public Column generated(String sql) {
    return new Column(name, type, nullable, inPrimaryKey, null, sql, true);
  }

  public Column unsigned() {
    return retyped(true, type.collation());
  }

  /** Sets the collation and with it the character set, as in {@code gbk_bin}. */
  public Column collate(String collation) {
    return retyped(type.unsigned(), collation);
  }

  /** A value this column accepts; now and then {@link Columns#NULL}, if it accepts that. */
  public Object randomValue(Random random) {
    return nullable && random.nextInt(8) == 0 ? Columns.NULL : new RandomValues(random).of(type);
  }

  /** Null for SQL NULL. */
  public @Nullable Cell cell(@Nullable Object value) {
    if (value != null && !Columns.NULL.equals(value)) {
      return type.cell(value);
    }
    if (!nullable) {
      throw new IllegalArgumentException("Column " + name + " is NOT NULL: give it a value");
    }
    return null;
  }

  public String sql() {
    StringBuilder sql = new StringBuilder(quote(name)).append(' ').append(type.sql());
    if (!expression.isEmpty()) {
      sql.append(" AS (").append(expression).append(stored ? ") STORED" : ") VIRTUAL");
    }
    sql.append(nullable ? "" : " NOT NULL");
    if (declaredDefault != null) {
      String literal = declaredDefault.literal();
      sql.append(" DEFAULT ")
          .append(type.sqlType() == SqlType.BIT ? literal : ColumnType.quote(literal));
    }
    return sql.toString();
  }

  public static String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  private Column retyped(boolean unsigned, String collation) {
    var changed =
        new ColumnType(
            type.sqlType(), type.length(), type.scale(), unsigned, collation, type.elements());
    Cell fallback = declaredDefault == null ? null : declaredDefault.castTo(changed);
    return new Column(name, changed, nullable, inPrimaryKey, fallback, expression, stored);
  }
}
