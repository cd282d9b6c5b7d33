package io.tideline.kafka.canal;

import static io.tideline.codec.text.JsonStrings.HTML_SAFE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.text.TextBuffer;

/** The fields that rows, DDL and watermarks share. */
final class Envelope {
  private static final int LOGICAL_BITS = 18;
  private static final byte[] EVENT_TIME = bytes(",\"es\":");
  private static final byte[] BUILD_TIME = bytes(",\"ts\":");
  private static final byte[] COMMIT_TS = bytes(",\"_tidb\":{\"commitTs\":");

  private Envelope() {}

  static byte[] bytes(String json) {
    return json.getBytes(UTF_8);
  }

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
    out.appendSigned(tso >>> LOGICAL_BITS);
    out.append(BUILD_TIME);
    out.appendSigned(System.currentTimeMillis());
  }

  static void appendEnd(boolean tidbExtension, long commitTs, TextBuffer out) {
    if (tidbExtension) {
      out.append(COMMIT_TS);
      out.appendUnsigned(commitTs);
      out.appendByte('}');
    }
    out.appendByte('}');
  }
}
