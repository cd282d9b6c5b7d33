package io.tideline.simulator.feed;

import io.grpc.stub.ServerCallStreamObserver;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.core.Simulation;
import java.util.ArrayDeque;
import java.util.Queue;

/** The messages of one stream that its reader has not made room for yet. */
final class Outbox {
  private final Simulation simulation;
  private final ServerCallStreamObserver<ChangeDataEvent> out;
  private final Queue<ChangeDataEvent> queue = new ArrayDeque<>();
  private long bytes;

  Outbox(Simulation simulation, ServerCallStreamObserver<ChangeDataEvent> out) {
    this.simulation = simulation;
    this.out = out;
  }

  void send(ChangeDataEvent message) {
    queue.add(message);
    bytes += message.getSerializedSize();
    drain();
  }

  void drain() {
    while (!queue.isEmpty() && out.isReady()) {
      ChangeDataEvent message = queue.remove();
      bytes -= message.getSerializedSize();
      if (message.getSerializedSize() > 4 << 20) {
        simulation.count(Sent.MESSAGE_ABOVE_4_MIB);
      }
      out.onNext(message);
    }
  }

  void discard() {
    queue.clear();
    bytes = 0;
  }

  long waitingBytes() {
    return bytes;
  }
}
