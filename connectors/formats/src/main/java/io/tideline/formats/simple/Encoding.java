package io.tideline.formats.simple;

import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;

/** Spells the four kinds of message. Each has the wall-clock time of its encoding. */
interface Encoding {
  /** The protocol's version, which every message states. */
  int VERSION = 1;

  void watermark(long ts, TextBuffer out);

  void bootstrap(Schema schema, TextBuffer out);

  void ddl(long commitTs, Statement statement, TextBuffer out);

  /** Prepares all that depends only on this version of the table. */
  Rows rowsOf(TableView view);

  interface Rows {
    void append(Change change, TextBuffer out);
  }
}
