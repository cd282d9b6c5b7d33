package io.tideline.codec.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.schema.Names;
import io.tideline.codec.sql.CreateText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is announced of a job on a database. */
final class DatabaseDdl {
  private DatabaseDdl() {}

  /**
   * @param stored the database's definition, if the job's last step writes it
   */
  static List<Ddl> of(
      DdlJob job, String name, @Nullable JsonNode stored, TableSelection selection) {
    if (!selection.filter().matchesDatabase(name)) {
      return List.of();
    }
    // Downstream cannot flash a database back, so it is created anew, and its tables after it.
    boolean recovers = job.action() == Action.RECOVER_DATABASE;
    if (selection.routing().concerns(name)) {
      // The target may hold the tables of other databases, so it is never altered or dropped.
      return recovers || job.type() == DdlType.CREATE_DATABASE
          ? selection.routing().targetsOf(name).stream()
              .map(target -> ifMissing(target, stored))
              .toList()
          : List.of();
    }
    return List.of(
        recovers && stored != null
            ? new Ddl(DdlType.CREATE_DATABASE.code(), name, "", CreateText.database(stored))
            : new Ddl(job.code(), name, "", job.text().inDefaultMode()));
  }

  private static Ddl ifMissing(String name, @Nullable JsonNode stored) {
    return new Ddl(
        DdlType.CREATE_DATABASE.code(),
        name,
        "",
        "CREATE DATABASE IF NOT EXISTS "
            + Names.quoted(name)
            + (stored == null ? "" : CreateText.collation(stored)));
  }
}
