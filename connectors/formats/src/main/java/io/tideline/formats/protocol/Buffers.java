package io.tideline.formats.protocol;

import io.tideline.codec.text.TextBuffer;

/** Working memory, shared by the encoders of one thread so that idle tables hold none. */
public final class Buffers {
  private final TextBuffer message = new TextBuffer();
  private final TextBuffer value = new TextBuffer();

  /** An empty buffer for a whole key or value. */
  public TextBuffer message() {
    message.clear();
    return message;
  }

  /** An empty buffer for one column, before it is escaped or measured. */
  public TextBuffer value() {
    value.clear();
    return value;
  }
}
