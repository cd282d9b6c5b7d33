package io.tideline.simulator.encoding;

import com.google.protobuf.ByteString;
import io.tideline.simulator.core.KeyRange;
import java.util.List;

/** Raw table and meta keys. */
public final class Keys {
  /** Every database and table definition, and the id counters among them. */
  public static final KeyRange CATALOG =
      new KeyRange(ByteString.copyFromUtf8("mDB"), ByteString.copyFromUtf8("mDC"));

  private Keys() {}

  /** The rows and index entries of one physical table. */
  public static KeyRange table(long id) {
    return new KeyRange(prefix(id).build(), prefix(id + 1).build());
  }

  public static KeyRange records(long id) {
    return new KeyRange(prefix(id).text("_r").build(), prefix(id).text("_s").build());
  }

  public static ByteString record(long id, ByteString handle) {
    return prefix(id).text("_r").add(handle).build();
  }

  public static ByteString indexEntry(long id, long indexId, ByteString datums) {
    return prefix(id).text("_i").comparable(indexId).add(datums).build();
  }

  public static ByteString intHandle(long value) {
    return new Bytes().comparable(value).build();
  }

  public static ByteString commonHandle(List<Datum> datums) {
    Bytes out = new Bytes();
    datums.forEach(datum -> out.add(datum.inKey()));
    return out.bigEndian(0, Math.max(0, 9 - out.size())).build();
  }

  public static ByteString metaString(String name) {
    return meta(name, 's').build();
  }

  public static ByteString metaField(String hash, String field) {
    return metaField(hash, ByteString.copyFromUtf8(field));
  }

  public static ByteString metaField(String hash, ByteString field) {
    return meta(hash, 'h').add(Memcomparable.encode(field)).build();
  }

  public static KeyRange metaHash(String hash) {
    return new KeyRange(meta(hash, 'h').build(), meta(hash, 'i').build());
  }

  private static Bytes prefix(long id) {
    return new Bytes().text("t").comparable(id);
  }

  private static Bytes meta(String name, char kind) {
    ByteString encoded = Memcomparable.encode(ByteString.copyFromUtf8(name));
    return new Bytes().text("m").add(encoded).bigEndian(kind, 8);
  }
}
