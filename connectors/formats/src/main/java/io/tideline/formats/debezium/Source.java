package io.tideline.formats.debezium;

import static io.tideline.formats.debezium.ConnectSchemas.CLUSTER;
import static io.tideline.formats.protocol.Json.bytes;
import static io.tideline.formats.protocol.Json.quote;

import io.tideline.codec.text.TextBuffer;
import io.tideline.formats.protocol.Times;

/** How every value begins: its {@code source} and its {@code ts_ms}. */
final class Source {
  private static final byte[] TO_COMMIT_TIME =
      bytes(
          "{\"payload\":{\"source\":{\"version\":\"2.4.0.Final\",\"connector\":\"TiCDC\",\"name\":"
              + quote(CLUSTER)
              + ",\"ts_ms\":");
  private static final byte[] TO_BUILD_TIME =
      bytes(",\"cluster_id\":" + quote(CLUSTER) + "},\"ts_ms\":");

  private final byte[] toCommitTs;

  Source(String database, String table) {
    toCommitTs =
        bytes(
            ",\"snapshot\":\"false\",\"db\":"
                + quote(database)
                + ",\"table\":"
                + quote(table)
                + ",\"server_id\":0,\"gtid\":null,\"file\":\"\",\"pos\":0,\"row\":0,\"thread\":0"
                + ",\"query\":null,\"commit_ts\":");
  }

  void appendOpening(long commitTs, TextBuffer out) {
    out.append(TO_COMMIT_TIME);
    out.appendSigned(Times.epochMillis(commitTs));
    out.append(toCommitTs);
    out.appendUnsigned(commitTs);
    out.append(TO_BUILD_TIME);
    out.appendSigned(System.currentTimeMillis());
  }
}
