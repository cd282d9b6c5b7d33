package io.tideline.formats.simple;

import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowChecksums;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.RowEncoder;
import org.jspecify.annotations.Nullable;

/** Writes the rows of one version of a table, with their checksums. */
final class SimpleRows implements RowEncoder.Abridging {
  private final Encoding.Rows encoding;
  private final FormatSettings settings;
  private final Buffers buffers;
  private final @Nullable RowChecksums checksums;

  /** A checksum covers every column, so it cannot be verified if a selector leaves one out. */
  private final boolean verifiable;

  SimpleRows(TableView view, Encoding.Rows encoding, FormatSettings settings, Buffers buffers) {
    this.encoding = encoding;
    this.settings = settings;
    this.buffers = buffers;
    checksums =
        settings.integrity() == FormatSettings.Integrity.UNCHECKED
            ? null
            : new RowChecksums(view.table());
    verifiable = view.shown().length == view.columns().size();
  }

  @Override
  public Payload encode(long commitTs, @Nullable Row before, @Nullable Row after) {
    return write(new Change(commitTs, before, after, false, null, checksumOf(before, after)));
  }

  @Override
  public Payload encodeKey(
      long commitTs, @Nullable Row before, @Nullable Row after, @Nullable String location) {
    return write(new Change(commitTs, before, after, true, location, checksumOf(before, after)));
  }

  private Payload write(Change change) {
    TextBuffer out = buffers.message();
    encoding.append(change, out);
    return new Payload(
        settings.compatible() ? new byte[0] : null,
        settings.compression().apply(out.toByteArray()));
  }

  private Change.@Nullable Checksum checksumOf(@Nullable Row before, @Nullable Row after) {
    if (checksums == null || (version(before) < 0 && version(after) < 0)) {
      return null;
    }
    return new Change.Checksum(
        version(after) >= 0 ? version(after) : version(before),
        (before != null && !checksums.isIntact(before))
            || (after != null && !checksums.isIntact(after)),
        ofColumns(checksums, after),
        ofColumns(checksums, before));
  }

  private long ofColumns(RowChecksums sums, @Nullable Row row) {
    return verifiable && row != null && version(row) >= 0 ? sums.ofColumns(row) : 0;
  }

  private static int version(@Nullable Row row) {
    return row == null ? -1 : RowChecksums.version(row);
  }
}
