package io.tideline.storage.layout;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.core.destination.SinkConfig;
import io.tideline.storage.config.StorageSettings;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayoutTest {
  private final Layout layout =
      new Layout(StorageSettings.parse("file:///d?protocol=csv", SinkConfig.EMPTY));

  @Test
  void noNameLeavesItsLevelOrSharesIt() {
    List<String> names =
        List.of(
            "..",
            ".",
            "../x",
            "a/b",
            "a%2Fb",
            "a\\b",
            "c:",
            " a",
            "a",
            ".tideline",
            "metadata",
            "%6Detadata",
            "a\nb",
            "订单");
    List<String> directories =
        names.stream().map(name -> layout.tableDirectory(name, name, 1)).toList();
    assertThat(directories)
        .doesNotHaveDuplicates()
        .allMatch(path -> path.matches("[^./][^/\\n]*/[^./][^/\\n]*"))
        .noneMatch(path -> path.startsWith("metadata/"));
    assertThat(layout.tableDirectory("my shop", "订单.2$", 1)).isEqualTo("my shop/订单.2$");
  }

  /** The name is the one in TiCDC's own test. */
  @Test
  void aDatabaseHasTicdcsChecksum() {
    SchemaFile file = SchemaFile.of("schema1", "", List.of(), false);
    assertThat(Layout.schemaFile("schema1", 100, file.checksum()))
        .isEqualTo("schema1/meta/schema_100_3233644819.json");
    assertThat(file.text(100)).contains("\"TableColumns\": null");
  }

  @Test
  void aSchemaFileIsIndentedAndEscapedAsGoDoes() {
    List<ColumnInfo> columns =
        List.of(
            column(
                1,
                "id",
                new ColumnType(SqlType.BIGINT, true, false, 20, 0, "binary", List.of()),
                true),
            column(
                2,
                "a<\b\\u0008",
                new ColumnType(SqlType.ENUM, false, false, 1, 0, "utf8mb4", List.of("x", "y")),
                false));
    assertThat(SchemaFile.of("shop", "t", columns, false).madeBy("TRUNCATE t", 11).text(7))
        .isEqualTo(
            """
        {
            "Table": "t",
            "Schema": "shop",
            "Version": 1,
            "TableVersion": 7,
            "Query": "TRUNCATE t",
            "Type": 11,
            "TableColumns": [
                {
                    "ColumnName": "id",
                    "ColumnType": "BIGINT UNSIGNED",
                    "ColumnPrecision": "20",
                    "ColumnNullable": "false",
                    "ColumnIsPk": "true"
                },
                {
                    "ColumnName": "a\\u003c\\b\\\\u0008",
                    "ColumnType": "ENUM",
                    "ColumnElems": [
                        "x",
                        "y"
                    ]
                }
            ],
            "TableColumnsTotal": 2
        }""");
  }

  private static ColumnInfo column(int id, String name, ColumnType type, boolean key) {
    return new ColumnInfo(
        id,
        name,
        id - 1,
        type,
        key,
        key,
        true,
        false,
        false,
        null,
        null,
        ColumnInfo.Declared.NOTHING);
  }
}
