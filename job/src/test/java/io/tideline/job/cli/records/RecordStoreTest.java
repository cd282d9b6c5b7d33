package io.tideline.job.cli.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordStoreTest {
  /** What records hold. Add a version; never change one. */
  private static final String VERSION_1 =
      """
      {"version": 1, "feed": {"id": "shop", "flink": "http://f:1", "created_ts": 5,
        "settings": {"flags": {"--pd": ["p:1"]}, "config": "a = 'ü'", "flink": {"k": "v"}},
        "run": {"epoch": 7, "job_id": "j", "restored_from": "file:/s", "start_ts": 6, "startup": "latest",
          "resnapshots": ["a.b"], "checkpointed": true, "pausing": false},
        "previous": null, "removing": false}}
      """;

  private static final Run RUN =
      new Run(7, "j", "file:/s", 6, "latest", List.of("a.b"), true, false);
  private static final FeedRecord RECORD =
      new FeedRecord(
          "shop",
          "http://f:1",
          5,
          new FeedSettings(Map.of("--pd", List.of("p:1")), "a = 'ü'", Map.of("k", "v")),
          RUN,
          null,
          false);

  @TempDir Path dir;

  @Test
  void version1() throws IOException {
    put("shop/feed-1.json", VERSION_1);
    RecordStore store = store();
    assertThat(store.read("shop")).isEqualTo(RECORD);

    store.write(RECORD);

    ObjectMapper json = new ObjectMapper();
    assertThat(json.readTree(dir.resolve("shop/feed-2.json").toFile()))
        .isEqualTo(json.readTree(VERSION_1));
    assertThat(dir.resolve("shop").toFile().list()).containsExactly("feed-2.json");
  }

  @Test
  void whatAKilledWriteLeftIsPassedOver() throws IOException {
    put("shop/feed-9.json", VERSION_1.replace("\"removing\": false", "\"removing\": true"));
    put("shop/feed-10.json", VERSION_1);
    put("shop/.draft-1", "{\"vers");
    put("stray.txt", "");

    assertThat(store().read("shop")).isEqualTo(RECORD);
    assertThat(store().ids()).containsExactly("shop");
  }

  @Test
  void aCommandThatReadAnOlderRevisionIsTurnedAway() throws IOException {
    RecordStore slow = store();
    assertThat(slow.read("shop")).isNull();
    store().write(RECORD);

    assertThatThrownBy(() -> slow.write(RECORD.beingRemoved()))
        .hasMessageContaining("another command");
    assertThat(store().read("shop")).isEqualTo(RECORD);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{\"secret",
        "{\"version\": 1, \"feed\": {\"id\": \"secret\"}}",
        "{\"version\": 2}"
      })
  void aDamagedOrNewerRecordIsRefusedUnquoted(String text) throws IOException {
    put("shop/feed-1.json", text);

    assertThatThrownBy(() -> store().read("shop"))
        .hasMessageMatching(".*feed-1.json is (damaged|from a newer).*")
        .hasMessageNotContaining("secret");
  }

  @Test
  void theHighestIdAmongCheckpointsAndSavepointsIsResumed() throws IOException {
    RunFiles files = store().filesOf("shop", RUN);
    assertThat(files.newestState()).isNull();
    metadata("checkpoints/j/chk-9", 9);
    Files.createDirectories(dir.resolve("shop/runs/7/checkpoints/j/chk-12"));
    metadata("savepoints/savepoint-a", 8);
    assertThat(files.newestState()).endsWith("chk-9");
    metadata("savepoints/savepoint-b", 10);
    assertThat(files.newestState()).endsWith("savepoint-b");

    put("shop/runs/7/checkpoints/j/chk-12/_metadata", "");
    assertThatThrownBy(files::newestState).hasMessageContaining("chk-12/_metadata cannot be read");
  }

  @Test
  void aFeedThatWasMadeAnewIsNeitherOverwrittenNorWithdrawn() throws IOException {
    RecordStore slow = store();
    slow.write(RECORD);
    store().delete("shop");
    FeedRecord winner = store().write(RECORD.on("http://other:1"));

    assertThatThrownBy(() -> slow.write(RECORD)).hasMessageContaining("another command");
    assertThatThrownBy(() -> slow.withdraw("shop")).hasMessageContaining("another command");
    assertThat(store().read("shop")).isEqualTo(winner);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/id",
        "/flink",
        "/run",
        "/run/job_id",
        "/run/epoch",
        "/run/resnapshots",
        "/settings",
        "/settings/config",
        "/settings/flags/--pd"
      })
  void aNullWhereAValueBelongsIsDamage(String field) throws IOException {
    JsonNode json = new ObjectMapper().readTree(VERSION_1);
    JsonPointer at = JsonPointer.compile("/feed" + field);
    ((ObjectNode) json.at(at.head())).putNull(at.last().getMatchingProperty());
    put("shop/feed-1.json", json.toString());

    assertThatThrownBy(() -> store().read("shop"))
        .hasMessageContainingAll("feed-1.json is damaged", "tideline remove");
  }

  @Test
  void theHighestCheckpointThatWasSeenIsKeptInOneFile() throws IOException {
    RunFiles files = store().filesOf("shop", RUN);

    assertThat(List.of(files.reach(0), files.reach(9), files.reach(10), files.reach(8)))
        .containsExactly(0L, 9L, 10L, 10L);
    assertThat(dir.resolve("shop/runs/7").toFile().list()).containsExactly("reached-10");
  }

  private RecordStore store() throws IOException {
    return new RecordStore(dir.toString(), (record, work) -> work.run());
  }

  private void put(String name, String text) throws IOException {
    Files.createDirectories(dir.resolve(name).getParent());
    Files.writeString(dir.resolve(name), text);
  }

  private void metadata(String state, long id) throws IOException {
    Path directory = Files.createDirectories(dir.resolve("shop/runs/7").resolve(state));
    Files.write(
        directory.resolve("_metadata"),
        ByteBuffer.allocate(16).putInt(0x4960672d).putInt(6).putLong(id).array());
  }
}
