package io.tideline.state.format;

import java.io.DataInput;
import java.io.IOException;
import java.io.Serializable;

/** Reads one value. */
public interface Reader<T> extends Serializable {
  T read(DataInput in) throws IOException;
}
