package io.tideline.formats.protocol;

import io.tideline.codec.catalog.Ddl;
import io.tideline.core.rules.TableView;
import org.jspecify.annotations.Nullable;

/** A message format. An instance and its encoders belong to one thread. */
public interface Protocol {
  /** Prepares all that depends only on this version of the table. */
  RowEncoder forTable(TableView view, String topic);

  /** Null if the format does not announce this statement. */
  @Nullable Payload ddl(long commitTs, Ddl ddl);

  /** Whether a statement goes to every partition, or only to the first. */
  boolean broadcastsDdl();

  /** Null if the format has no watermarks. */
  @Nullable Payload watermark(long ts);
}
