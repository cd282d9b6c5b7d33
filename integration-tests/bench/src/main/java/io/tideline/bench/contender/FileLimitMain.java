package io.tideline.bench.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.stub.StreamObserver;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Drains the feed, and appends one ready-made line for each row to one file, which it never syncs.
 * Takes the store's address, the file, the size of a line, and region ids.
 */
public final class FileLimitMain implements StreamObserver<ChangeDataEvent> {
  private final OutputStream out;
  private final byte[] line;

  private FileLimitMain(Path file, int bytes) throws IOException {
    out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20);
    line = ("x".repeat(bytes - 1) + "\n").getBytes(UTF_8);
  }

  public static void main(String[] args) {
    Orders.follow(
        words ->
            LimitMain.drain(
                words.get(0),
                words.subList(3, words.size()),
                new FileLimitMain(Path.of(words.get(1)), Integer.parseInt(words.get(2)))));
  }

  @Override
  public void onNext(ChangeDataEvent frame) {
    try {
      for (Cdcpb.Event event : frame.getEventsList()) {
        for (Cdcpb.Row row : event.getEntries().getEntriesList()) {
          if (row.getType() == Cdcpb.LogType.COMMITTED) {
            out.write(line);
          }
        }
      }
      // A frame without rows ends each backlog.
      if (frame.getEventsCount() == 0) {
        out.flush();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void onError(Throwable cause) {
    onCompleted();
  }

  @Override
  public void onCompleted() {
    try {
      out.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
