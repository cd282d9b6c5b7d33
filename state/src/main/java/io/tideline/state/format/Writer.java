package io.tideline.state.format;

import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/** Writes one value. */
public interface Writer<T> extends Serializable {
  void write(T value, DataOutput out) throws IOException;
}
