package io.tideline.codec.schema;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column, in any state.
 *
 * @param id what keys the column in a stored row
 * @param hidden whether it only backs an expression index
 * @param virtual whether it is generated and not stored
 * @param originDefault the value of rows that were written before the column was added
 * @param originDefaultBits the same for a BIT column, in base64
 * @param declared the rest of its definition, which decoding does not need
 */
public record ColumnInfo(
    long id,
    String name,
    int offset,
    ColumnType type,
    boolean notNull,
    boolean primaryKey,
    boolean isPublic,
    boolean hidden,
    boolean virtual,
    @Nullable String originDefault,
    @Nullable String originDefaultBits,
    Declared declared) {
  /**
   * @param flags MySQL's column flags
   * @param defaultValue today's default, which may be an expression's text
   * @param defaultBits the same for a BIT column, in base64
   * @param inputs the lower-cased names of the columns that a generated one is computed from
   */
  public record Declared(
      int flags,
      boolean generated,
      String comment,
      @Nullable String defaultValue,
      @Nullable String defaultBits,
      boolean defaultIsExpression,
      List<String> inputs) {
    public static final Declared NOTHING = new Declared(0, false, "", null, null, false, List.of());

    public boolean uniqueKey() {
      return (flags & 4) != 0;
    }

    public boolean multipleKey() {
      return (flags & 8) != 0;
    }

    /** Set on binary strings, and on {@code VARCHAR(n) BINARY}, which is text. */
    public boolean binaryFlag() {
      return (flags & 128) != 0;
    }

    public boolean autoIncrement() {
      return (flags & 512) != 0;
    }

    public boolean onUpdateNow() {
      return (flags & 8192) != 0;
    }
  }

  private static final int NOT_NULL_FLAG = 1;
  private static final int PRIMARY_KEY_FLAG = 2;

  public static ColumnInfo parse(JsonNode column) {
    int flags = column.path("type").path("Flag").asInt();
    boolean generated = !column.path("generated_expr_string").asText("").isEmpty();
    List<String> inputs = new ArrayList<>();
    column.path("dependences").fieldNames().forEachRemaining(inputs::add);
    return new ColumnInfo(
        column.path("id").asLong(),
        MetaJson.name(column, "name"),
        column.path("offset").asInt(),
        ColumnType.parse(column.path("type")),
        (flags & NOT_NULL_FLAG) != 0,
        (flags & PRIMARY_KEY_FLAG) != 0,
        MetaJson.isPublic(column),
        column.path("hidden").asBoolean(),
        generated && !column.path("generated_stored").asBoolean(),
        column.path("origin_default").asText(null),
        column.path("origin_default_bit").asText(null),
        new Declared(
            flags,
            generated,
            column.path("comment").asText(""),
            column.path("default").asText(null),
            column.path("default_bit").asText(null),
            column.path("default_is_expr").asBoolean(),
            List.copyOf(inputs)));
  }
}
