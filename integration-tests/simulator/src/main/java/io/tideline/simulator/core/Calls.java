package io.tideline.simulator.core;

import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.util.function.Supplier;

/** Answers gRPC calls under the cluster's lock. */
public final class Calls {
  private Calls() {}

  public static <T> void answer(Simulation simulation, StreamObserver<T> out, Supplier<T> handler) {
    try {
      T response;
      synchronized (simulation) {
        response = handler.get();
      }
      out.onNext(response);
      out.onCompleted();
    } catch (StatusRuntimeException e) {
      out.onError(e);
    }
  }
}
