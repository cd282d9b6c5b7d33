package io.tideline.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.Labels;
import io.tideline.formats.protocol.RowEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the CSV lines of one version of one table. Belongs to one thread. */
public final class CsvRows {
  private static final Pattern BARE_NAME = Pattern.compile("[\\p{L}\\p{N}_$-]+");

  private enum Spelling {
    NUMBER,
    FLOAT,
    TEXT,
    BINARY,
    LABELS,
    OTHER
  }

  private final TableView view;
  private final CsvSettings settings;
  private final Buffers buffers;
  private final CsvText text;
  private final byte[] delimiter;
  private final byte[] nullText;
  private final byte[] terminator;
  private final byte[] insert;
  private final byte[] update;
  private final byte[] delete;
  private final Spelling[] spellings;
  private final @Nullable Labels[] labels;

  public CsvRows(TableView view, CsvSettings settings, Buffers buffers) {
    this.view = view;
    this.settings = settings;
    this.buffers = buffers;
    text = new CsvText(settings);
    delimiter = settings.delimiter().getBytes(UTF_8);
    nullText = settings.nullText().getBytes(UTF_8);
    terminator = settings.terminator().getBytes(UTF_8);
    insert = head("I");
    update = head("U");
    delete = head("D");
    spellings = new Spelling[view.columns().size()];
    labels = new Labels[spellings.length];
    for (int i : view.shown()) {
      spellings[i] = spellingOf(view.column(i).type());
      labels[i] = spellings[i] == Spelling.LABELS ? new Labels(view.column(i).type()) : null;
    }
  }

  /** Appends what a file begins with, which is nothing unless the settings ask for a header. */
  public void appendHeader(TextBuffer out) {
    if (!settings.header()) {
      return;
    }
    List<String> names =
        new ArrayList<>(List.of("ticdc-meta$operation", "ticdc-meta$table", "ticdc-meta$schema"));
    if (settings.commitTs()) {
      names.add("ticdc-meta$commit-ts");
    }
    if (settings.oldValue()) {
      names.add("ticdc-meta$is-update");
    }
    for (int i : view.shown()) {
      names.add(view.column(i).name());
    }
    for (int i = 0; i < names.size(); i++) {
      if (i > 0) {
        out.append(delimiter);
      }
      appendName(names.get(i), out);
    }
    out.append(terminator);
  }

  /** An insert has no {@code before}, and a delete no {@code after}. */
  public void append(long commitTs, @Nullable Row before, @Nullable Row after, TextBuffer out) {
    if (before == null || after == null) {
      appendLine(
          after == null ? delete : insert, commitTs, false, RowEncoder.latest(before, after), out);
    } else if (settings.oldValue()) {
      appendLine(delete, commitTs, true, before, out);
      appendLine(insert, commitTs, true, after, out);
    } else {
      appendLine(update, commitTs, true, after, out);
    }
  }

  /** TiCDC leaves every name bare, so that a comma in one shifts the header. */
  private void appendName(String name, TextBuffer out) {
    if (BARE_NAME.matcher(name).matches()
        && !name.startsWith("-")
        && !name.equals(settings.nullText())
        && (settings.delimiter() + settings.quote()).chars().allMatch(c -> name.indexOf(c) < 0)) {
      out.append(name);
    } else {
      text.append(name, out);
    }
  }

  private void appendLine(byte[] head, long commitTs, boolean isUpdate, Row row, TextBuffer out) {
    out.append(head);
    if (settings.commitTs()) {
      out.append(delimiter);
      out.appendUnsigned(commitTs);
    }
    if (settings.oldValue()) {
      out.append(delimiter);
      out.append(isUpdate ? "true" : "false");
    }
    for (int i : view.shown()) {
      if (delimiter.length == 1) {
        out.appendByte(delimiter[0]);
      } else {
        out.append(delimiter);
      }
      if (row.isNull(i)) {
        out.append(nullText);
      } else {
        appendValue(row, i, out);
      }
    }
    out.append(terminator);
  }

  private void appendValue(Row row, int i, TextBuffer out) {
    switch (spellings[i]) {
      case NUMBER -> row.appendText(i, out);
      case FLOAT -> GoFloats.append(row.getDouble(i), textOf(row, i), out);
      case TEXT -> text.append(row.array(i), row.offset(i), row.length(i), out);
      case BINARY -> {
        byte[] value =
            Arrays.copyOfRange(row.array(i), row.offset(i), row.offset(i) + row.length(i));
        byte[] encoded =
            settings.hex()
                ? HexFormat.of().formatHex(value).getBytes(UTF_8)
                : Base64.getEncoder().encode(value);
        text.append(encoded, 0, encoded.length, out);
      }
      case LABELS -> {
        TextBuffer value = buffers.value();
        Objects.requireNonNull(labels[i]).append(row.getLong(i), value);
        text.append(value.array(), 0, value.length(), out);
      }
      case OTHER -> {
        TextBuffer value = textOf(row, i);
        text.append(value.array(), 0, value.length(), out);
      }
    }
  }

  private TextBuffer textOf(Row row, int i) {
    TextBuffer value = buffers.value();
    row.appendText(i, value);
    return value;
  }

  private byte[] head(String operation) {
    TextBuffer out = buffers.value();
    text.append(operation, out);
    out.append(delimiter);
    text.append(view.table().name(), out);
    out.append(delimiter);
    text.append(view.database(), out);
    return out.toByteArray();
  }

  private static Spelling spellingOf(ColumnType type) {
    if (type.sqlType().isString()) {
      return type.isBinaryString() ? Spelling.BINARY : Spelling.TEXT;
    }
    return switch (type.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, BIT -> Spelling.NUMBER;
      case FLOAT, DOUBLE -> Spelling.FLOAT;
      case ENUM, SET -> Spelling.LABELS;
      default -> Spelling.OTHER;
    };
  }
}
