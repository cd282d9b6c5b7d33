package io.tideline.tikv.pd;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.tideline.proto.PDGrpc;
import io.tideline.proto.Pdpb;
import io.tideline.tikv.Backoff;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.rpc.Channels;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends calls to whichever PD member leads, and finds it again when that changes. Thread-safe. */
final class PdLeader {
  private static final long CALL_SECONDS = 5;

  private final Channels channels;
  private final List<String> seeds;
  private final Duration patience;
  private final Set<String> members;
  private @Nullable String leader;
  private volatile long clusterId;

  PdLeader(Channels channels, List<String> seeds, Duration patience) {
    this.channels = channels;
    this.seeds = seeds;
    this.patience = patience;
    this.members = new LinkedHashSet<>(seeds);
  }

  /** Retries until the leader answers without an error in the header. */
  <R> R call(
      BiFunction<PDGrpc.PDBlockingStub, Pdpb.RequestHeader, R> call,
      Function<R, Pdpb.ResponseHeader> headerOf) {
    Backoff backoff = new Backoff(patience);
    while (true) {
      String problem;
      try {
        String address = leader();
        R response =
            call.apply(
                stub(address), Pdpb.RequestHeader.newBuilder().setClusterId(clusterId).build());
        Pdpb.Error error = headerOf.apply(response).getError();
        if (error.getType() == Pdpb.ErrorType.OK) {
          return response;
        }
        problem = error.getType() + " " + error.getMessage();
      } catch (StatusRuntimeException e) {
        problem = channels.explain(e.getStatus());
        forgetLeader();
      }
      if (!backoff.pause()) {
        throw new TikvException(
            "PD at %s did not answer within %d s (%s). Check that PD is running and that this is its client address."
                .formatted(String.join(",", seeds), patience.toSeconds(), problem));
      }
    }
  }

  /** Zero until a call has succeeded. */
  long clusterId() {
    return clusterId;
  }

  private synchronized void forgetLeader() {
    leader = null;
  }

  private synchronized String leader() {
    if (leader != null) {
      return leader;
    }
    StatusRuntimeException failure =
        Status.UNAVAILABLE.withDescription("PD has no leader").asRuntimeException();
    for (String member : List.copyOf(members)) {
      try {
        Pdpb.GetMembersResponse response =
            stub(member).getMembers(Pdpb.GetMembersRequest.getDefaultInstance());
        if (response.getLeader().getClientUrlsCount() > 0) {
          rememberCluster(member, response);
          leader = addressOf(response.getLeader());
          return leader;
        }
      } catch (StatusRuntimeException e) {
        failure = e;
        // Ask this member last next time.
        members.remove(member);
        members.add(member);
      }
    }
    throw failure;
  }

  private void rememberCluster(String member, Pdpb.GetMembersResponse response) {
    long answered = response.getHeader().getClusterId();
    if (clusterId != 0 && answered != clusterId) {
      throw new TikvException.Permanent(
          "PD at %s belongs to cluster %d, not to %d as before. Give the addresses of one cluster."
              .formatted(member, answered, clusterId));
    }
    clusterId = answered;
    for (Pdpb.Member other : response.getMembersList()) {
      if (other.getClientUrlsCount() > 0) {
        members.add(addressOf(other));
      }
    }
  }

  private PDGrpc.PDBlockingStub stub(String address) {
    return PDGrpc.newBlockingStub(channels.to(address))
        .withDeadlineAfter(CALL_SECONDS, TimeUnit.SECONDS);
  }

  private static String addressOf(Pdpb.Member member) {
    return member.getClientUrls(0).replaceFirst("^\\w+://", "");
  }
}
