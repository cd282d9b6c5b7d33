package io.tideline.formats.protocol;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.rules.TableView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message format. An instance and its encoders belong to one thread. */
public interface Protocol {
  /** Prepares all that depends only on this version of the table. */
  RowEncoder forTable(TableView view, String topic);

  /** Null if the format does not announce this statement. */
  @Nullable Payload ddl(long commitTs, Ddl ddl);

  /**
   * All the messages for a statement, in order.
   *
   * @param before the table that the announcing name had before it, for formats that show that
   */
  default List<Payload> ddl(long commitTs, Ddl ddl, @Nullable TableDefinition before) {
    Payload only = ddl(commitTs, ddl);
    return only == null ? List.of() : List.of(only);
  }

  /** Whether a statement goes to every partition, or only to the first. */
  boolean broadcastsDdl();

  /** Null if the format has no watermarks. */
  @Nullable Payload watermark(long ts);
}
