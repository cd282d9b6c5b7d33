package io.tideline.codec.catalog;

import io.tideline.codec.schema.TableName;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table at one moment, in the form that is sent and stored. */
public final class TableDefinition implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String database;
  private final Deflated json;
  private final List<Long> physicalIds;
  private final boolean lostKey;
  private final @Nullable TableName routedFrom;

  public TableDefinition(String database, byte[] json, List<Long> physicalIds) {
    this(database, new Deflated(json), physicalIds, false, null);
  }

  TableDefinition(
      String database,
      Deflated json,
      List<Long> physicalIds,
      boolean lostKey,
      @Nullable TableName routedFrom) {
    this.lostKey = lostKey;
    this.routedFrom = routedFrom;
    this.database = database;
    this.json = json;
    this.physicalIds = physicalIds;
  }

  /** Takes what {@link #send} wrote. */
  public static TableDefinition receive(DataInput in) throws IOException {
    String database = in.readUTF();
    Deflated json = Deflated.read(in);
    List<Long> ids = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      ids.add(in.readLong());
    }
    return new TableDefinition(database, json, List.copyOf(ids), false, null);
  }

  /** Without unpacking the JSON. The form has no version, so it must never be stored. */
  public void send(DataOutput out) throws IOException {
    out.writeUTF(database);
    json.write(out);
    out.writeInt(physicalIds.size());
    for (long id : physicalIds) {
      out.writeLong(id);
    }
  }

  /** The database's name as written. */
  public String database() {
    return database;
  }

  /** TiDB's own TableInfo, untouched. Each call unpacks it. */
  public byte[] json() {
    return json.original();
  }

  public int jsonLength() {
    return json.length;
  }

  /**
   * Whether it is captured only because it had a key when the feed took it up. A scan of the
   * catalog cannot tell that, so the enumerator stores it. It is not sent.
   */
  public boolean lostKey() {
    return lostKey;
  }

  /** {@link TableInfo#routedFrom}, for the enumerator, which parses no JSON. It is not sent. */
  public @Nullable TableName routedFrom() {
    return routedFrom;
  }

  /** The ids that its rows lie under. */
  public List<Long> physicalIds() {
    return physicalIds;
  }
}
