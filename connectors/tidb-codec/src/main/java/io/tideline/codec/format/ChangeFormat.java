package io.tideline.codec.format;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.schema.TableInfo;
import java.io.Serializable;
import java.util.function.Consumer;

/**
 * Turns changes into messages of type {@code T}. An instance and its encoders belong to one thread.
 */
public interface ChangeFormat<T> extends Serializable {
  /** Prepares all that depends only on this version of the table. */
  TableEncoder<T> forTable(String database, TableInfo table);

  void ddl(long commitTs, Ddl ddl, Consumer<T> out);
}
