package io.tideline.source.decoded;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableKeys;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A table at one moment. */
@Internal
public record TableVersion(String database, TableInfo info) {
  static TableVersion of(TableDefinition definition) {
    return new TableVersion(definition.database(), TableInfo.parse(definition.json()));
  }

  /** Among the columns that rows hold, in any case of letters. */
  public @Nullable ColumnInfo column(String name) {
    String wanted = Names.lowerCase(name);
    return info.rowColumns().stream()
        .filter(column -> Names.lowerCase(column.name()).equals(wanted))
        .findFirst()
        .orElse(null);
  }

  /** The primary key, else the oldest unique index on NOT NULL columns, else nothing. */
  public List<String> key() {
    return TableKeys.oldest(info).stream().map(ColumnInfo::name).toList();
  }

  /** Whether TiDB keeps any two rows from agreeing in all of these columns. */
  public boolean isUnique(Collection<String> columns) {
    Set<String> names = columns.stream().map(Names::lowerCase).collect(Collectors.toSet());
    return TableKeys.stored(info)
        .anyMatch(key -> key.stream().allMatch(c -> names.contains(Names.lowerCase(c.name()))));
  }

  @Override
  public String toString() {
    return Names.quoted(database, info.name());
  }
}
