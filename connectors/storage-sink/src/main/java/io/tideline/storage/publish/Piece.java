package io.tideline.storage.publish;

import io.tideline.state.Position;
import io.tideline.storage.layout.SchemaFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a writer hands to the publisher. Pieces travel between operators and are never stored. */
public sealed interface Piece {
  /** Sent once by each writer. The staged files of writers that have sent none are leftovers. */
  record Greeting(String writer) implements Piece {}

  /**
   * A staged file. It is whole by the time the next checkpoint's barrier leaves its writer.
   *
   * @param name the table name that its rows belong to
   * @param first the position of its first row; for existing rows, of any
   */
  record Rows(
      String name,
      String tableDirectory,
      String partitionLevel,
      boolean existing,
      Position first,
      Position last,
      String staged,
      long size)
      implements Piece {}

  /** A name has no more rows at or below a commit ts, which is how the end of a load shows. */
  record Complete(String name, long throughTs) implements Piece {}

  /**
   * What a name looks like from a commit on.
   *
   * @param isChange false if this only repeats the schema ahead of some rows
   * @param startsAnew whether later rows need a new version even if the columns are the same
   * @param statements those to announce, each for the name that it is about
   * @param table null if the name has no table from here on
   */
  record Schema(
      String name,
      long commitTs,
      boolean isChange,
      boolean startsAnew,
      List<Draft> statements,
      @Nullable Draft table)
      implements Piece {}

  /**
   * A schema file and its places.
   *
   * @param fingerprint equal for two drafts whose rows can share a version
   */
  record Draft(String name, List<String> directories, SchemaFile file, String fingerprint) {}
}
