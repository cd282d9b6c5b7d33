package io.tideline.simulator.mvcc;

import com.google.protobuf.ByteString;
import io.tideline.proto.Cdcpb.Row;
import io.tideline.proto.Kvrpcpb.Op;

/** What a transaction does to one key. */
public record Mutation(Op op, ByteString value) {
  public static final Mutation DELETE = new Mutation(Op.DEL, ByteString.EMPTY);
  public static final Mutation LOCK_ONLY = new Mutation(Op.LOCK, ByteString.EMPTY);
  static final Mutation PESSIMISTIC = new Mutation(Op.PESSIMISTIC_LOCK, ByteString.EMPTY);

  public static Mutation put(ByteString value) {
    return new Mutation(Op.PUT, value);
  }

  public boolean changesData() {
    return op == Op.PUT || op == Op.DEL;
  }

  /** TiKV keeps a short value inside the lock and the commit record, a long one apart. */
  ByteString shortValue() {
    return value.size() <= 255 ? value : ByteString.EMPTY;
  }

  Row.OpType opType() {
    return op == Op.PUT ? Row.OpType.PUT : Row.OpType.DELETE;
  }
}
