package io.tideline.simulator.feed;

import io.tideline.proto.Cdcpb;
import io.tideline.proto.Errorpb;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.region.Regions;
import java.util.Locale;

/** The errors that a test can end a subscription with. */
public enum FeedError {
  NOT_LEADER,
  REGION_NOT_FOUND,
  EPOCH_NOT_MATCH,
  SERVER_IS_BUSY,
  CONGESTED,
  /** None of the known fields, as from a newer server. */
  UNKNOWN,
  /** Fatal for a client. */
  COMPATIBILITY,
  /** Fatal for a client. */
  CLUSTER_ID_MISMATCH;

  Cdcpb.Error forRegion(long id) {
    Cdcpb.Error.Builder error = Cdcpb.Error.newBuilder();
    return switch (this) {
      case NOT_LEADER -> error.setNotLeader(Errorpb.NotLeader.newBuilder().setRegionId(id)).build();
      case REGION_NOT_FOUND -> of(Regions.notFound(id));
      case EPOCH_NOT_MATCH ->
          error.setEpochNotMatch(Errorpb.EpochNotMatch.getDefaultInstance()).build();
      case SERVER_IS_BUSY -> error.setServerIsBusy(Regions.busy().getServerIsBusy()).build();
      case CONGESTED -> error.setCongested(Cdcpb.Congested.newBuilder().setRegionId(id)).build();
      case UNKNOWN -> error.build();
      case COMPATIBILITY ->
          error
              .setCompatibility(Cdcpb.Compatibility.newBuilder().setRequiredVersion("6.2.0"))
              .build();
      case CLUSTER_ID_MISMATCH ->
          error.setClusterIdMismatch(Cdcpb.ClusterIdMismatch.getDefaultInstance()).build();
    };
  }

  static Cdcpb.Error of(Errorpb.Error cause) {
    Cdcpb.Error.Builder error = Cdcpb.Error.newBuilder();
    if (cause.hasNotLeader()) {
      return error.setNotLeader(cause.getNotLeader()).build();
    }
    return cause.hasEpochNotMatch()
        ? error.setEpochNotMatch(cause.getEpochNotMatch()).build()
        : error.setRegionNotFound(cause.getRegionNotFound()).build();
  }

  /** The counters are named after the fields of the message. */
  static Sent counter(Cdcpb.Error error) {
    return error.getAllFields().keySet().stream()
        .map(field -> Sent.valueOf(field.getName().toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElse(Sent.UNKNOWN_ERROR);
  }
}
