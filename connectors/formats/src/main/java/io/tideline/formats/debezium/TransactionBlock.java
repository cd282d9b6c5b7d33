package io.tideline.formats.debezium;

import static io.tideline.formats.protocol.Json.bytes;

import io.tideline.codec.text.TextBuffer;

/** Writes each row's {@code transaction} field, and so counts the rows of one table name. */
public final class TransactionBlock {
  private static final byte[] NONE = bytes(",\"transaction\":null");
  private static final byte[] COLLECTION_ORDER = bytes(",\"data_collection_order\":");

  private byte[] opening = NONE;
  private boolean inTransaction;
  private long count;
  private String collection = "";

  static String id(long commitTs, long startTs) {
    return startTs + ":" + commitTs;
  }

  /**
   * @param sent how many of the transaction's rows in this table have gone before
   */
  public void begin(long commitTs, long startTs, long sent) {
    opening = bytes(",\"transaction\":{\"id\":\"" + id(commitTs, startTs) + "\",\"total_order\":");
    inTransaction = true;
    count = sent;
  }

  /** Rows belong to no transaction until the next {@link #begin}. */
  public void end() {
    opening = NONE;
    inTransaction = false;
  }

  /** The number of the last row. */
  public long count() {
    return count;
  }

  /** The last row's table, as Debezium names it. */
  public String collection() {
    return collection;
  }

  void append(String table, TextBuffer out) {
    out.append(opening);
    if (inTransaction) {
      collection = table;
      count++;
      // Tables are read independently, so rows have no order across them.
      out.appendSigned(count);
      out.append(COLLECTION_ORDER);
      out.appendSigned(count);
      out.appendByte('}');
    }
  }
}
