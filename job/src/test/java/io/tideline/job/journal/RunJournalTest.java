package io.tideline.job.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunJournalTest {
  @TempDir Path dir;

  @Test
  void readsVersion1AndRefusesANewerOne() throws Exception {
    Files.writeString(dir.resolve("note-a"), "1\nFAILED\n2026-01-31T10:00:00Z\ntwo\nlines");
    assertThat(journal().read())
        .containsExactly(
            new RunJournal.Note(
                RunJournal.Kind.FAILED, Instant.parse("2026-01-31T10:00:00Z"), "two\nlines"));

    Files.writeString(dir.resolve("note-b"), "2\nFAILED\n2026-01-31T10:00:00Z\n");
    assertThatThrownBy(journal()::read).hasMessageContaining("newer Tideline");
  }

  @Test
  void notesOnlyWhatEndsTheJob() throws Exception {
    journal().noting(new IllegalStateException("a restart mends this"));
    journal().noting(new RuntimeException(Failures.permanent("the cause")));

    assertThat(journal().read()).extracting(RunJournal.Note::text).containsExactly("the cause");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LOST 2026-01-31T10:00:00Z 7",
        "CLOSED noon 7",
        "CLOSED 2026-01-31T10:00:00Z seven"
      })
  void aDamagedNoteIsNamed(String lines) throws Exception {
    Files.writeString(dir.resolve("note-a"), "1\n" + lines.replace(' ', '\n'));

    assertThatThrownBy(journal()::read)
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("note-a is damaged", "tideline remove");
  }

  @Test
  void theFirstListOfBegunTablesStaysInVersion1() throws Exception {
    List<String> names = List.of("`a`.`b c`", "`d`.`e\n\u00e9`");
    assertThat(BegunTables.AT_END.read(journal())).isNull();

    BegunTables.AT_END.write(journal(), names);
    BegunTables.AT_END.write(journal(), List.of());
    BegunTables.AT_START.write(journal(), List.of());

    assertThat(Files.readString(dir.resolve("tables-at-end")))
        .isEqualTo("1\n%60a%60.%60b+c%60\n%60d%60.%60e%0A%C3%A9%60\n");
    assertThat(BegunTables.AT_END.read(journal())).isEqualTo(names);
    assertThat(BegunTables.AT_START.read(journal())).isEmpty();
    assertThat(journal().read()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "2\n", "1\n%60a", "1\n%6\n"})
  void aDamagedListIsRefused(String text) throws Exception {
    Files.writeString(dir.resolve("tables-at-start"), text);

    assertThatThrownBy(() -> BegunTables.AT_START.read(journal()))
        .hasMessageContaining("is damaged");
  }

  private RunJournal journal() {
    return new RunJournal(dir.toUri().toString());
  }
}
