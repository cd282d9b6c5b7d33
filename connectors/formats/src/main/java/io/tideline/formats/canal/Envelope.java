package io.tideline.formats.canal;

import static io.tideline.codec.text.JsonStrings.HTML_SAFE;
import static io.tideline.formats.protocol.Json.bytes;

import io.tideline.codec.text.TextBuffer;
import io.tideline.formats.protocol.Times;

/** The fields that rows, DDL and watermarks share. */
final class Envelope {

  private static final byte[] EVENT_TIME = bytes(",\"es\":");
  private static final byte[] BUILD_TIME = bytes(",\"ts\":");

  private Envelope() {}

  static String quote(String text) {
    TextBuffer out = new TextBuffer();
    HTML_SAFE.append(text, out);
    return out.toString();
  }

  /** From the opening brace to the colon after {@code type}; {@code pkNames} is JSON. */
  static byte[] head(String database, String table, String pkNames, boolean isDdl) {
    return bytes(
        "{\"id\":0,\"database\":"
            + quote(database)
            + ",\"table\":"
            + quote(table)
            + ",\"pkNames\":"
            + pkNames
            + ",\"isDdl\":"
            + isDdl
            + ",\"type\":");
  }

  static void appendTimes(long tso, TextBuffer out) {
    out.append(EVENT_TIME);
    out.appendSigned(Times.epochMillis(tso));
    out.append(BUILD_TIME);
    out.appendSigned(System.currentTimeMillis());
  }
}
