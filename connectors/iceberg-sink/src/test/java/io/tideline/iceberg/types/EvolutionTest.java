package io.tideline.iceberg.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.TableView;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.Lake;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvolutionTest {
  private static final Pattern TYPE =
      Pattern.compile("(\\w+)(?:\\((\\d+)(?:\\.(\\d+))?\\))?( unsigned| binary)?(?: of (\\w+))?");
  private static final ColumnInfo ID = column(1, "id", "bigint", true, null);

  /** A type is written with a dot before its scale, and with one letter for each label. */
  @ParameterizedTest
  @CsvSource({
    "int, bigint, true",
    "int unsigned, bigint, true",
    "tinyint unsigned, smallint, true",
    "int, int unsigned, false",
    "bigint, int, false",
    "int, smallint, false",
    "int unsigned, int, false",
    "int unsigned, bigint unsigned, false",
    "year, int, false",
    "time, bigint, false",
    "int, time, false",
    "float, double, true",
    "float, double(5.2), false",
    "double, float, false",
    "decimal(8.2), decimal(12.2), true",
    "decimal(8.2), decimal(12.3), false",
    "decimal(38.2), decimal(39.2), false",
    "decimal(50.2), decimal(60.3), false",
    "decimal(50.2), varchar(99), false",
    "datetime(0.0), datetime(0.6), true",
    "datetime(0.6), datetime(0.0), false",
    "datetime, timestamp, false",
    "varchar(9), varchar(20), true",
    "varchar(9), varchar(8), false",
    "char(9), varchar(9), true",
    "varchar(9), char(20), false",
    "varchar(9), text, true",
    "varchar(99), tinytext, false",
    "text, longtext, true",
    "text, varchar(999), false",
    "char(4) binary, char(8) binary, false",
    "varchar(9), varchar(9) binary, false",
    "text, json, false",
    "json, text, false",
    "enum of ab, enum of abc, true",
    "enum of ab, enum of ba, false",
    "set of ab, set of a, false",
    "enum of a, text, false",
    "bit(8), bit(63), true",
    "bit(8), bit(64), false"
  })
  void aChangeOfTypeIsFollowedOnlyIfEveryValueStays(String from, String to, boolean followed) {
    assertThat(
            between(
                    List.of(ID, column(2, "c", from, false, null)),
                    List.of(ID, column(3, "c", to, false, null)))
                != null)
        .isEqualTo(followed);
  }

  @ParameterizedTest
  @CsvSource({
    "int, false, , true",
    "int, true, 7, true",
    "int, true, , false",
    "date, true, 2024-02-29, true",
    "date, true, 0000-00-00, false",
    "datetime, false, 2024-02-30 00:00:00, false",
    "date, false, CURRENT_DATE, false",
    "vector, false, , true",
    "vector, false, [1], false"
  })
  void anAddedColumnIsFollowedIfIcebergCanHoldItsDefault(
      String type, boolean notNull, @Nullable String value, boolean followed) {
    assertThat(between(List.of(ID), List.of(ID, column(2, "c", type, notNull, value))) != null)
        .isEqualTo(followed);
  }

  @Test
  void aRewriteUnderANewNameIsNotTakenForADropAndAnAdd() {
    assertThat(
            between(
                List.of(ID, column(2, "a", "int", false, null)),
                List.of(ID, column(3, "b", "text", false, null))))
        .isNull();
  }

  @Test
  void aReservedNameIsRefused() {
    assertThatThrownBy(
            () -> TableMapping.of(view(List.of(ID, column(2, "_pos", "int", false, null)))))
        .isInstanceOf(UnfitTableException.class)
        .hasMessageContaining("`_pos` is reserved");
  }

  @Test
  void renamesMovesWidensDropsAndAddsInOneUpdate(@TempDir Path dir) throws DestinationException {
    List<ColumnInfo> before =
        List.of(ID, column(2, "a.b", "int", true, null), column(3, "gone", "text", false, null));
    List<ColumnInfo> dropped = before.subList(0, 2);
    List<ColumnInfo> after =
        List.of(
            column(4, "x y", "int", true, "7"),
            column(2, "c", "bigint", false, null),
            column(1, "key", "bigint", true, null));
    IcebergSettings settings =
        IcebergSettings.parse("iceberg://?type=hadoop&warehouse=" + dir.toUri(), SinkConfig.EMPTY);
    try (Lake lake = settings.catalog().open()) {
      Table table =
          lake.catalog()
              .createTable(
                  Lake.identifier("d", "t"),
                  TableMapping.of(view(before)).schema(),
                  null,
                  settings.layoutOf(new TableName("d", "t")).properties());

      Objects.requireNonNull(between(before, dropped)).applyTo(table.updateSchema()).commit();
      Objects.requireNonNull(between(dropped, after)).applyTo(table.updateSchema()).commit();

      assertThat(table.schema().columns())
          .map(Object::toString)
          .containsExactly("4: x y: required int", "2: c: optional long", "1: key: required long");
      assertThat(table.schema().findField(4).initialDefault()).isEqualTo(7);
      assertThat(table.schema().identifierFieldNames()).containsExactly("key");
    }
  }

  private static @Nullable Evolution between(List<ColumnInfo> before, List<ColumnInfo> after) {
    return Evolution.between(view(before), view(after));
  }

  private static TableView view(List<ColumnInfo> columns) {
    return TableView.of(
        "d",
        new TableInfo(
            1,
            "t",
            columns,
            List.of(),
            TableInfo.Handle.INTEGER,
            List.of(1L),
            true,
            true,
            false,
            false,
            "utf8mb4"),
        null);
  }

  /** The one with the id 1 is the primary key. */
  private static ColumnInfo column(
      long id, String name, String type, boolean notNull, @Nullable String older) {
    Matcher parts = TYPE.matcher(type);
    assertThat(parts.matches()).isTrue();
    return new ColumnInfo(
        id,
        name,
        0,
        new ColumnType(
            SqlType.valueOf(parts.group(1).toUpperCase(Locale.ROOT)),
            " unsigned".equals(parts.group(4)),
            false,
            parts.group(2) == null ? -1 : Integer.parseInt(parts.group(2)),
            parts.group(3) == null ? -1 : Integer.parseInt(parts.group(3)),
            " binary".equals(parts.group(4)) ? "binary" : "utf8mb4",
            parts.group(5) == null
                ? List.of()
                : parts.group(5).chars().mapToObj(Character::toString).toList()),
        notNull,
        id == 1,
        true,
        false,
        false,
        older,
        null,
        ColumnInfo.Declared.NOTHING);
  }
}
