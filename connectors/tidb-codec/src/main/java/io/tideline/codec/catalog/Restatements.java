package io.tideline.codec.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.schema.TableName;
import io.tideline.codec.sql.AddedDefaults;
import io.tideline.codec.sql.AuthorText;
import io.tideline.codec.sql.CreateText;
import io.tideline.codec.sql.RoutedNames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives a job's statement a text that does the same in the database of its table, under the default
 * {@code sql_mode}, among the announced tables alone. Text that already does stays as it is.
 */
record Restatements(Lookup catalog, RoutedNames routed) {
  /** Finds a table or view as it was before the commit. */
  interface Lookup {
    @Nullable Version find(TableName name);
  }

  /**
   * @param copied the table that the text names after LIKE
   */
  record Creation(Ddl ddl, List<TableName> copied) {}

  Creation ofTable(DdlJob job, Version table) {
    AuthorText text = job.createText(table.id());
    if (text == null || text.hasModalExpression() || table.routed()) {
      return new Creation(table.creation(), List.of());
    }
    Ddl asWritten = table.ddl(DdlType.CREATE_TABLE.code(), text.inDefaultMode());
    TableName copied = text.copiedTable(table.database());
    if (copied == null) {
      return new Creation(asWritten, List.of());
    }
    // The job does not say which database a bare name after LIKE meant. Keep the text only if
    // copying that captured table gives this definition.
    Version original = catalog.find(copied);
    return original != null
            && original.captured()
            && !original.routed()
            && CreateText.isCopy(table.json(), original.json())
        ? new Creation(asWritten, List.of(copied))
        : new Creation(table.creation(), List.of());
  }

  Ddl ofView(DdlJob job, Version view) {
    if (view.routed()) {
      return view.creation();
    }
    AuthorText text = job.text();
    boolean meansAnotherDatabase =
        CreateText.tablesRead(view.database(), view.json()).stream()
            .filter(read -> !read.database().equalsIgnoreCase(view.database()))
            .anyMatch(read -> catalog.find(read) != null && text.hasBareName(read.table()));
    return meansAnotherDatabase || text.hasModalExpression()
        ? view.creation()
        : view.ddl(job.code(), text.inDefaultMode());
  }

  Ddl ofAlteration(DdlJob job, Version old, Version now) {
    JsonNode before = old.json();
    JsonNode after = now.json();
    String written = job.text().inDefaultMode(before, after);
    String sql = now.routed() ? routed.alteration(written, now.source()) : written;
    AddedDefaults split = AddedDefaults.of(sql, now.tableName(), before, after);
    if (split == null) {
      return now.ddl(job.code(), sql);
    }
    Ddl.Subject between =
        new Ddl.Subject(
            now.database(), now.table().name(), now.database(), split.between().toString());
    // Both have the job's type, so that a filter on it drops both or neither.
    return now.ddl(job.code(), split.adding(), List.of(between))
        .then(now.ddl(job.code(), split.restoring()));
  }

  Ddl ofExchange(DdlJob job, Version partitioned, Version plain) {
    AuthorText text = job.text();
    if (partitioned.routed() || plain.routed()) {
      return partitioned.ddl(
          job.code(),
          routed.alteration(text.exchangingWith(plain.tableName()), partitioned.source()));
    }
    boolean found = text.exchangedTable(partitioned.database()).key().equals(plain.name());
    return partitioned.ddl(
        job.code(), found ? text.inDefaultMode() : text.exchangingWith(plain.tableName()));
  }

  /** The names that a DDL from {@code old} to {@code now} depends on, by their keys. */
  static List<String> reads(@Nullable Version old, @Nullable Version now, List<TableName> more) {
    List<TableName> names = new ArrayList<>(more);
    for (Version version : new Version[] {old, now}) {
      if (version != null) {
        names.addAll(CreateText.tablesRead(version.database(), version.json()));
      }
    }
    return names.stream().map(TableName::key).distinct().toList();
  }
}
