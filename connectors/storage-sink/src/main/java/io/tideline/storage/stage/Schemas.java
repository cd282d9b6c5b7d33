package io.tideline.storage.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.Decoding;
import io.tideline.core.Failures;
import io.tideline.core.rules.TableView;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.storage.config.StorageSettings;
import io.tideline.storage.layout.Layout;
import io.tideline.storage.layout.SchemaFile;
import io.tideline.storage.publish.Piece;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Drafts the schema files of tables and statements. */
final class Schemas {
  private final StorageSettings settings;
  private final Layout layout;
  private final Decoding decoding;

  Schemas(StorageSettings settings, Decoding decoding) {
    this.settings = settings;
    this.decoding = decoding;
    layout = new Layout(settings);
  }

  TableView viewOf(String database, TableInfo table) {
    try {
      return settings.rules().viewOf(database, table);
    } catch (UnfitTableException e) {
      throw Failures.permanent(e.getMessage() + " Then resume the feed.");
    }
  }

  /**
   * The schema ahead of some rows. It gives a new version only if the files do not have it, as
   * after a resume with another column selector.
   */
  Piece.Schema ofRows(String name, long firstCommitTs, TableView view) {
    return new Piece.Schema(
        name,
        firstCommitTs - 1,
        false,
        false,
        List.of(),
        draft(view.database(), view.table().name(), view.table(), null));
  }

  Piece.Schema of(SchemaChange change) {
    if (Names.isRange(change.name())) {
      // A range has only a position. Its rows go under its table's version.
      return new Piece.Schema(change.name(), change.commitTs(), true, false, List.of(), null);
    }
    try {
      TableDefinition definition = change.definition();
      TableInfo table = definition == null ? null : TableInfo.parse(definition.json());
      Ddl ddl = change.ddl();
      List<Piece.Draft> statements = new ArrayList<>();
      for (Ddl statement : ddl == null ? List.<Ddl>of() : ddl.statements(decoding.zone())) {
        if (!settings.rules().admittedSubjects(statement).isEmpty()) {
          boolean isOwn =
              table != null
                  && Names.key(statement.database(), statement.table()).equals(change.name());
          statements.add(
              draft(
                  statement.database(),
                  statement.table(),
                  isOwn ? table : subjectOf(statement),
                  statement));
        }
      }
      return new Piece.Schema(
          change.name(),
          change.commitTs(),
          true,
          !statements.isEmpty() || change.joint() || change.bringsRows(),
          statements,
          definition == null || table == null
              ? null
              : draft(definition.database(), table.name(), table, null));
    } catch (CodecException e) {
      throw decoding.badTable(change.name(), e);
    }
  }

  private static @Nullable TableInfo subjectOf(Ddl statement) {
    return statement.subjects().stream()
        .filter(subject -> subject.database().equals(statement.database()))
        .map(Ddl.Subject::table)
        .filter(table -> table.name().equals(statement.table()))
        .findFirst()
        .orElse(null);
  }

  private Piece.Draft draft(
      String database, String table, @Nullable TableInfo info, @Nullable Ddl statement) {
    SchemaFile file =
        SchemaFile.of(
            database,
            table,
            info == null ? List.of() : shownColumns(database, info),
            settings.columnIds());
    List<String> directories = layout.schemaDirectories(database, table, info);
    // A loader reads one version partition by partition, so rows must not move between those.
    String identity =
        directories
            + " "
            + file.columns()
            + " "
            + (info != null && layout.separatesPartitions(info) ? info.physicalIds() : "");
    return new Piece.Draft(
        table.isEmpty() ? Names.databaseKey(database) : Names.key(database, table),
        directories,
        statement == null ? file : file.madeBy(statement.sql(), statement.code()),
        info == null ? "" : UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString());
  }

  /** A selector that does not fit a table stops the feed only once the table has rows. */
  private List<ColumnInfo> shownColumns(String database, TableInfo table) {
    try {
      TableView view = settings.rules().viewOf(database, table);
      return IntStream.of(view.shown()).mapToObj(view::column).toList();
    } catch (UnfitTableException e) {
      return List.of();
    }
  }
}
