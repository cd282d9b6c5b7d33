package io.tideline.codec.catalog;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one commit did to one name. It applies to rows committed after it.
 *
 * @param name lower-cased and quoted: {@code `shop`.`orders`}, or {@code `shop`} for a database
 * @param definition null if the name has no captured table from here on
 * @param ddl null for a step that is not announced, or that another name announces
 * @param joint whether the commit moved rows between this name and others, as a rename does
 * @param bringsRows whether the table arrives with rows that no feed has sent
 * @param reads the other names that the DDL depends on, such as the table that it copies
 */
public record SchemaChange(
    String name,
    long commitTs,
    @Nullable TableDefinition definition,
    @Nullable Ddl ddl,
    boolean joint,
    boolean bringsRows,
    List<String> reads)
    implements Serializable {
  public SchemaChange(
      String name,
      long commitTs,
      @Nullable TableDefinition definition,
      @Nullable Ddl ddl,
      boolean joint,
      boolean bringsRows) {
    this(name, commitTs, definition, ddl, joint, bringsRows, List.of());
  }

  public SchemaChange(
      String name, long commitTs, @Nullable TableDefinition definition, @Nullable Ddl ddl) {
    this(name, commitTs, definition, ddl, false, false);
  }

  public boolean createsOrTruncates() {
    return ddl != null
        && List.of(DdlType.CREATE_TABLE, DdlType.TRUNCATE_TABLE).contains(ddl.type());
  }
}
