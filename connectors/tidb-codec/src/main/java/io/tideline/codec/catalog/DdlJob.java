package io.tideline.codec.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.CodecException;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.sql.AuthorText;
import io.tideline.codec.sql.SqlMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step of a DDL job, as its row in {@code mysql.tidb_ddl_job} shows it. */
public final class DdlJob {
  /** The id of {@code mysql.tidb_ddl_job}. */
  public static final long TABLE_ID = (1L << 48) - 2;

  private static final int RUNNING = 1;
  private static final int DONE = 4;
  private static final int SCHEMA_STATE_DELETE_ONLY = 1;

  private static final RowDecoder JOB_META =
      new RowDecoder(
          TableInfo.parse(
              """
              {"name": "tidb_ddl_job", "cols": [
                {"id": 5, "name": "job_meta", "state": 5, "type": {"Tp": 251}}]}
              """
                  .getBytes(UTF_8)));

  private final JsonNode job;
  private final List<Long> mergedTableIds = new ArrayList<>();

  private @Nullable List<String> unmerged;

  private DdlJob(JsonNode job) {
    this.job = job;
    for (JsonNode table : job.path("binlog").path("MultipleTableInfos")) {
      mergedTableIds.add(table.path("id").asLong());
    }
  }

  static DdlJob decode(byte[] key, byte[] value) {
    Row row = JOB_META.decode(key, value);
    if (row.isNull(0)) {
      throw new CodecException("a DDL job's row has no job_meta");
    }
    byte[] json = Arrays.copyOfRange(row.array(0), row.offset(0), row.offset(0) + row.length(0));
    return new DdlJob(MetaJson.parse(json, "a DDL job"));
  }

  int code() {
    return job.path("type").asInt();
  }

  DdlType type() {
    return DdlType.of(code());
  }

  Action action() {
    return type().action();
  }

  long databaseId() {
    // A database flashback names its database only in its result.
    return job.path("binlog").path("DBInfo").path("id").asLong(job.path("schema_id").asLong());
  }

  long tableId() {
    return job.path("table_id").asLong();
  }

  /** The tables it works on, by their ids before and after. */
  List<Long> tableIds() {
    List<Long> ids = new ArrayList<>(mergedTableIds);
    ids.add(tableId());
    ids.add(job.path("binlog").path("TableInfo").path("id").asLong(tableId()));
    return ids;
  }

  AuthorText text() {
    return new AuthorText(sql(), new SqlMode(job.path("sql_mode").asLong()));
  }

  boolean hasText() {
    return !sql().isBlank();
  }

  /** The part of a create's text that makes this table; null if that cannot be told. */
  @Nullable AuthorText createText(long tableId) {
    if (type() != DdlType.CREATE_TABLES) {
      return hasText() ? text() : null;
    }
    if (unmerged == null) {
      unmerged = AuthorText.unmerged(sql(), mergedTableIds.size());
    }
    int index = mergedTableIds.indexOf(tableId);
    return index < 0 || unmerged.isEmpty()
        ? null
        : new AuthorText(unmerged.get(index), SqlMode.DEFAULT);
  }

  /**
   * Whether a restore may be creating the table, to ingest its rows. BR marks its statements, but
   * those of RESTORE are only what SHOW CREATE TABLE gives, as in any dump.
   */
  boolean mayBeRestore() {
    return sql().startsWith("/*from(br)*/") || sql().contains("\n) ENGINE=InnoDB DEFAULT CHARSET=");
  }

  /** Whether this step moves the job forward: it is not queued, paused or rolling back. */
  boolean advances() {
    return state() == RUNNING || state() == DONE;
  }

  /** Whether this step ends a job that changed something. */
  boolean completes() {
    return state() == DONE && job.path("binlog").path("SchemaVersion").asLong() != 0;
  }

  /**
   * Whether a cluster flashback can no longer be called off. Its rewrite commits after the first
   * such step, and before the job is done.
   */
  boolean commitsToFlashback() {
    boolean pastChecks = job.path("schema_state").asInt() > SCHEMA_STATE_DELETE_ONLY;
    return action() == Action.FLASHBACK_CLUSTER && advances() && (pastChecks || state() == DONE);
  }

  /**
   * Whether rows can look different after a multi-schema change, or enter the feed by a new key.
   */
  boolean hasSubJobThatRowsShow() {
    for (JsonNode subJob : job.path("multi_schema_info").path("sub_jobs")) {
      DdlType type = DdlType.of(subJob.path("type").asInt());
      if (type.action().changesColumns() || type.addsIndex()) {
        return true;
      }
    }
    return false;
  }

  /** Whether a multi-schema change has turned visible, in this step or before, but is not done. */
  boolean isVisibleAndRunning() {
    return state() == RUNNING && !job.path("multi_schema_info").path("revertible").asBoolean();
  }

  private String sql() {
    return job.path("query").asText("");
  }

  private int state() {
    return job.path("state").asInt();
  }
}
