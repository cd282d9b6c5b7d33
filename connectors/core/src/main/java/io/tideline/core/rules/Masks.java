package io.tideline.core.rules;

import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.settings.BadInputException;
import io.tideline.core.settings.CredentialException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The config file's {@code sink.column-masks}. Of the entries that match a column, the first
 * decides.
 */
public record Masks(List<ColumnMask> entries) implements Serializable {
  public static final Masks NONE = new Masks(List.of());

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /**
   * @throws BadInputException if this process cannot read the secret of a hash
   */
  public void requireSecrets() {
    try {
      entries.forEach(entry -> entry.mask().substitute());
    } catch (CredentialException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
  }

  /** By their places, the masks of a view's shown columns under a name in TiDB. */
  Map<Integer, Mask> of(TableView view, TableName source) {
    Map<Integer, Mask> masks = new TreeMap<>();
    for (int place : isEmpty() ? new int[0] : view.shown()) {
      Mask mask = maskOf(source, view.column(place));
      if (mask != null) {
        masks.put(place, mask);
      }
    }
    return masks;
  }

  /**
   * @throws UnfitTableException if a mask would merge rows, does not fit, or would not hide its
   *     column
   */
  void check(TableView view, TableName source) {
    for (int place : isEmpty() ? new int[0] : view.shown()) {
      ColumnInfo column = view.column(place);
      String problem = problemOf(column, view.table(), source);
      if (problem != null) {
        throw view.unfit("its column " + Names.quoted(column.name()) + " " + problem);
      }
    }
  }

  @Nullable Mask maskOf(TableName source, ColumnInfo column) {
    return entries.stream()
        .filter(
            entry ->
                entry.matcher().matches(source.database(), source.table())
                    && entry.columns().matches(column.name()))
        .map(ColumnMask::mask)
        .findFirst()
        .orElse(null);
  }

  private @Nullable String problemOf(ColumnInfo column, TableInfo table, TableName source) {
    Mask mask = maskOf(source, column);
    if (mask == null) {
      return readsMasked(column, table, source)
          ? "is computed from a masked one. Mask it too, or leave it out with a column selector"
          : null;
    }
    if (table.handleColumns().contains(column)) {
      return "is in the clustered primary key, which destinations get as TiKV's key of the row. Take it out of sink.column-masks";
    }
    String refusal =
        mask.refusal(
            column,
            table.indexes().stream()
                .anyMatch(
                    index ->
                        (index.unique() || index.partlyUnique())
                            && index.columns().contains(column)));
    return refusal == null ? null : "is masked, but " + refusal;
  }

  /** A generated column may read only earlier generated ones, so this ends. */
  private boolean readsMasked(ColumnInfo column, TableInfo table, TableName source) {
    return table.allColumns().stream()
        .filter(input -> column.declared().inputs().contains(Names.lowerCase(input.name())))
        .anyMatch(input -> maskOf(source, input) != null || readsMasked(input, table, source));
  }
}
