package io.tideline.core;

import io.tideline.codec.CodecException;
import io.tideline.state.Position;
import io.tideline.tikv.Tso;
import java.io.Serializable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.ZoneId;
import java.util.HexFormat;

/**
 * @param zone what TIMESTAMP values are shown in
 * @param redact whether errors show a row's key only as a hash
 * @param remedies what errors advise
 */
public record Decoding(ZoneId zone, boolean redact, Remedies remedies) implements Serializable {
  /**
   * The failure that ends a feed at one row. It shows no column value.
   *
   * @param problem continues "The row ... ", and has no full stop
   */
  public RuntimeException badRow(String name, Position row, String problem) {
    String key = describe(row.rowKey());
    String when = Tso.describe(row.commitTs());
    // An existing row belongs to no transaction that could be skipped.
    return Failures.permanent(
        row.startTs() == 0
            ? "The row with %s of table %s, read at %s, %s. %s"
                .formatted(key, name, when, problem, remedies.leaveTableOut())
            : "The row with %s of table %s, in the transaction with start ts %d, committed at %s, %s. %s"
                .formatted(
                    key,
                    name,
                    row.startTs(),
                    when,
                    problem,
                    remedies.skipTransaction(row.startTs())));
  }

  /** The failure that ends a feed at a table whose definition cannot be read. */
  public RuntimeException badTable(String name, CodecException cause) {
    return Failures.permanent(
        "The definition of table %s cannot be decoded: %s. Report this with the TiDB version. %s"
            .formatted(name, cause.getMessage(), remedies.leaveTableOut()));
  }

  /** A key holds the values of a clustered primary key. */
  private String describe(byte[] key) {
    if (!redact) {
      return "key " + HexFormat.of().formatHex(key);
    }
    try {
      return "key hash "
          + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key), 0, 8)
          + remedies.showKey();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256.", e);
    }
  }
}
