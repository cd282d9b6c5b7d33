package io.tideline.mysql.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.TableSchema;
import io.tideline.mysql.progress.Stamp;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The bytes that savepoints hold of the MySQL destination. */
class StoredFormatsTest {
  @Test
  void stampVersion1() throws IOException {
    byte[] stored = bytes("00000001 00000010 0000000000000005 0000000000000009");

    assertThat(Stamp.FORMAT.unpack(stored)).isEqualTo(new Stamp(5, 9));
    assertThat(Stamp.FORMAT.pack(new Stamp(5, 9))).isEqualTo(stored);
  }

  @Test
  void waitingBatchVersion1() throws IOException {
    TableDefinition table = new TableDefinition("d", "{}".getBytes(UTF_8), List.of());
    Ddl ddl = new Ddl(5, "d", "t", "q", List.of(new Ddl.Subject("e", "u", "d", "{}")));
    ChangeBatch batch =
        new ChangeBatch(
            "n",
            Position.NONE,
            new TableSchema(7, table),
            RowBlock.of(List.of(RawRow.of(0x20, 0x10, new byte[] {0x74}, new byte[] {1}, null))),
            false,
            new SchemaChange("n", 0x30, table, ddl, true, false, List.of("r")),
            0x30);
    String definition = " 00000001 64 00000002 7b7d";
    String body =
        "00000001 6e 01 0000000000000007"
            + definition
            + " 00000001 00000012 0000000000000020 0000000000000010 02 74 01 00000001 01 00 00"
            + " 01 00000001 6e 0000000000000030 01"
            + definition
            + " 01 00000005 00000001 64 00000001 74 00000001 71 00000001 00000001 65 00000001 75"
            + definition
            + " 00000000"
            + " 01 00 00000001 00000001 72 0000000000000030";
    byte[] stored = bytes("00000001 %08x %s".formatted(bytes(body).length, body));

    assertThat(StoredBatch.FORMAT.unpack(stored)).usingRecursiveComparison().isEqualTo(batch);
    assertThat(StoredBatch.FORMAT.pack(batch)).isEqualTo(stored);
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }
}
