package io.tideline.bench.feed;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.stub.StreamObserver;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.TikvGrpc;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Serves scans of the busy table. Nothing is ever locked. */
public final class ExistingRows extends TikvGrpc.TikvImplBase {
  private static final int HANDLE_AT = 11;
  private static final int KEY_BYTES = HANDLE_AT + Long.BYTES;

  /** What depends on it runs before the first page is served. */
  public final CompletableFuture<Void> firstScan = new CompletableFuture<>();

  private final Frames frames;
  private final List<Long> busyRegions;
  private final int rowsPerRegion;

  ExistingRows(Frames frames, List<Long> busyRegions, int rowsPerRegion) {
    this.frames = frames;
    this.busyRegions = busyRegions;
    this.rowsPerRegion = rowsPerRegion;
  }

  @Override
  public void kvScan(Kvrpcpb.ScanRequest request, StreamObserver<Kvrpcpb.ScanResponse> out) {
    int region = busyRegions.indexOf(request.getContext().getRegionId());
    // A job's start also scans other keys, and probes the table for one row.
    if (region >= 0 && request.getLimit() > 1) {
      firstScan.complete(null);
    }
    long start = Math.max(firstIdFrom(request.getStartKey()), Rows.id(region, 0));
    int from = (int) Math.min(rowsPerRegion, start - Rows.id(region, 0));
    int to = region < 0 ? from : (int) Math.min(rowsPerRegion, (long) from + request.getLimit());
    try {
      out.onNext(Kvrpcpb.ScanResponse.parseFrom(frames.page(region, from, to)));
      out.onCompleted();
    } catch (InvalidProtocolBufferException e) {
      out.onError(e);
    }
  }

  @Override
  public void kvScanLock(
      Kvrpcpb.ScanLockRequest request, StreamObserver<Kvrpcpb.ScanLockResponse> out) {
    out.onNext(Kvrpcpb.ScanLockResponse.getDefaultInstance());
    out.onCompleted();
  }

  private static long firstIdFrom(ByteString key) {
    if (key.size() < KEY_BYTES) {
      return 0;
    }
    long id = key.asReadOnlyByteBuffer().slice().getLong(HANDLE_AT) ^ Long.MIN_VALUE;
    return key.size() > KEY_BYTES ? id + 1 : id;
  }
}
