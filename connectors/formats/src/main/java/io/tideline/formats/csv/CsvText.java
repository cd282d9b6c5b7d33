package io.tideline.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.text.TextBuffer;

/** Writes text as one CSV field, whatever it holds. */
final class CsvText {
  private final boolean quoted;
  private final byte quote;
  private final boolean[] escaped = new boolean[256];

  CsvText(CsvSettings settings) {
    quoted = !settings.quote().isEmpty();
    quote = quoted ? (byte) settings.quote().charAt(0) : 0;
    for (byte special : ("\\\r\n" + settings.delimiter()).getBytes(UTF_8)) {
      escaped[special & 0xff] = true;
    }
  }

  void append(String text, TextBuffer out) {
    byte[] bytes = text.getBytes(UTF_8);
    append(bytes, 0, bytes.length, out);
  }

  void append(byte[] bytes, int offset, int length, TextBuffer out) {
    if (quoted) {
      appendQuoted(bytes, offset, offset + length, out);
    } else {
      appendEscaped(bytes, offset, offset + length, out);
    }
  }

  private void appendQuoted(byte[] bytes, int start, int end, TextBuffer out) {
    out.appendByte(quote);
    int copied = start;
    for (int at = start; at < end; at++) {
      if (bytes[at] == quote) {
        // The quote ends this piece and begins the next, which doubles it.
        out.append(bytes, copied, at + 1 - copied);
        copied = at;
      }
    }
    out.append(bytes, copied, end - copied);
    out.appendByte(quote);
  }

  private void appendEscaped(byte[] bytes, int start, int end, TextBuffer out) {
    int copied = start;
    for (int at = start; at < end; at++) {
      byte next = bytes[at];
      if (escaped[next & 0xff]) {
        out.append(bytes, copied, at - copied);
        out.appendByte('\\');
        out.appendByte(next == '\n' ? 'n' : next == '\r' ? 'r' : next);
        copied = at + 1;
      }
    }
    out.append(bytes, copied, end - copied);
  }
}
