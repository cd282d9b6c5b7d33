package io.tideline.e2e.recording;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.tideline.proto.Cdcpb;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.rpc.Channels;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A proxy in front of PD and every store, which notes what they answer. */
public final class Recorder implements AutoCloseable {
  private final Channels upstream = new Channels(new ClusterAccess(List.of(), null));
  private final Map<String, RawServer> proxies = new ConcurrentHashMap<>();
  private final Tape tape = new Tape();
  private final String pdAddress;

  public Recorder(String pdAddresses) {
    pdAddress = proxyOf(pdAddresses.replaceFirst(",.*", ""));
  }

  public String pdAddresses() {
    return pdAddress;
  }

  public Tape tape() {
    return tape;
  }

  @Override
  public void close() {
    upstream.close();
    proxies.values().forEach(RawServer::close);
  }

  private String proxyOf(String address) {
    return proxies
        .computeIfAbsent(
            address, unused -> new RawServer((call, headers) -> new Relay(address, call, headers)))
        .address();
  }

  private final class Relay extends ServerCall.Listener<ByteString> {
    private final String method;
    private final ClientCall<ByteString, ByteString> server;
    private final Map<Cdcpb.ChangeDataRequest, List<ByteString>> registrations =
        new ConcurrentHashMap<>();
    private volatile ByteString request;

    Relay(String address, ServerCall<ByteString, ByteString> client, Metadata headers) {
      method = client.getMethodDescriptor().getBareMethodName();
      server = upstream.to(address).newCall(client.getMethodDescriptor(), CallOptions.DEFAULT);
      server.start(
          new ClientCall.Listener<>() {
            @Override
            public void onMessage(ByteString answer) {
              note(answer);
              client.sendMessage(
                  Messages.isSharedLookup(method, request)
                      ? ByteString.EMPTY
                      : Messages.redirect(method, answer, Recorder.this::proxyOf));
            }

            @Override
            public void onClose(Status status, Metadata trailers) {
              client.close(status, trailers);
            }
          },
          headers);
      server.request(Integer.MAX_VALUE);
    }

    @Override
    public void onMessage(ByteString message) {
      request = message;
      if (method.equals(Messages.FEED)) {
        Cdcpb.ChangeDataRequest parsed = Messages.parse(Cdcpb.ChangeDataRequest.parser(), message);
        if (parsed.hasRegister()) {
          registrations.put(parsed, tape.record(Messages.keyOf(parsed)));
        }
      }
      server.sendMessage(message);
    }

    @Override
    public void onHalfClose() {
      server.halfClose();
    }

    @Override
    public void onCancel() {
      server.cancel("The client has gone.", null);
    }

    private void note(ByteString answer) {
      if (method.equals(Messages.FEED)) {
        Cdcpb.ChangeDataEvent frame = Messages.parse(Cdcpb.ChangeDataEvent.parser(), answer);
        registrations.forEach(
            (registration, frames) -> {
              ByteString part = Messages.partFor(registration, frame).toByteString();
              if (!part.isEmpty()) {
                frames.add(part);
              }
            });
        return;
      }
      // Of calls that are made as often as timing has it, the first answer serves for all.
      Messages.keyOf(method, request)
          .filter(key -> !key.equals(method) || !tape.has(key))
          .ifPresent(key -> tape.record(key).add(Messages.withoutHostDetails(method, answer)));
    }
  }
}
