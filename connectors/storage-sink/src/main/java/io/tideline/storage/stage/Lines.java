package io.tideline.storage.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.row.Row;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.canal.CanalJson;
import io.tideline.formats.csv.CsvRows;
import io.tideline.formats.csv.CsvSettings;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.RowEncoder;
import io.tideline.storage.config.LineSettings;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes the lines of one version of one table in the feed's protocol. */
interface Lines {
  /** Appends what each file begins with. */
  default void appendHeader(TextBuffer out) {}

  void append(long commitTs, @Nullable Row before, @Nullable Row after, TextBuffer out);

  /** The lines of all its tables share their working memory, and so belong to one thread. */
  static Function<TableView, Lines> of(LineSettings settings) {
    CsvSettings csv = settings.csv();
    if (csv != null) {
      Buffers buffers = new Buffers();
      return view -> csv(new CsvRows(view, csv, buffers));
    }
    CanalJson canal = new CanalJson(Objects.requireNonNull(settings.canalJson()));
    byte[] terminator = settings.terminator().getBytes(UTF_8);
    return view -> {
      RowEncoder encoder = canal.forTable(view, "");
      return (commitTs, before, after, out) -> {
        out.append(Objects.requireNonNull(encoder.encode(commitTs, before, after).value()));
        out.append(terminator);
      };
    };
  }

  private static Lines csv(CsvRows rows) {
    return new Lines() {
      @Override
      public void appendHeader(TextBuffer out) {
        rows.appendHeader(out);
      }

      @Override
      public void append(long commitTs, @Nullable Row before, @Nullable Row after, TextBuffer out) {
        rows.append(commitTs, before, after, out);
      }
    };
  }
}
