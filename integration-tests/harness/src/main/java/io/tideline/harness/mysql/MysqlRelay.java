package io.tideline.harness.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tideline.harness.Loopback;
import io.tideline.harness.destination.Cut;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Stands between a feed and a MySQL server, and breaks connections at chosen statements. */
public final class MysqlRelay implements AutoCloseable {
  private static final int HEADER = 4;
  private static final int COM_QUERY = 3;

  /** In place of its login, a client that goes on in TLS sends a packet of just this length. */
  private static final int TLS_REQUEST = 32;

  private static final int INSPECTED = 200;
  private static final long LATE_MILLIS = 700;
  private static final Pattern COMMIT = Pattern.compile("(?i)\\bCOMMIT[\\s;]*$");
  private static final Pattern DDL =
      Pattern.compile("(?is)^\\W*?(/\\*.*?\\*/\\s*)*(ALTER|RENAME|TRUNCATE|DROP)\\s");

  private record Trap(Cut cut, CompletableFuture<Void> sprung) {}

  private final MysqlLogin server;
  private final ServerSocket gate =
      new ServerSocket(Loopback.freePort(), 200, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
  private final Queue<Trap> traps = new ConcurrentLinkedQueue<>();
  private volatile boolean refusing;
  private volatile boolean encrypted;

  public MysqlRelay(MysqlLogin server) throws IOException {
    this.server = server;
    inBackground(
        () -> {
          while (!gate.isClosed()) {
            Socket client = gate.accept();
            clients.add(client);
            inBackground(() -> relay(client));
          }
        });
  }

  /** The same account, by way of this relay. */
  public MysqlLogin login() {
    return new MysqlLogin(Loopback.HOST, gate.getLocalPort(), server.userInfo());
  }

  /** The result is done once the cut has struck. */
  public Future<?> cut(Cut cut) {
    if (cut == Cut.NOW) {
      clients.forEach(MysqlRelay::hangUp);
      return CompletableFuture.completedFuture(null);
    }
    if (encrypted) {
      throw new IllegalStateException(
          "The feed uses TLS, so the relay cannot see its statements. Turn it off in the sink URI.");
    }
    Trap trap = new Trap(cut, new CompletableFuture<>());
    traps.add(trap);
    return trap.sprung;
  }

  /** While it refuses, it hangs up on every connection, old or new. */
  public void refuse(boolean refuse) {
    refusing = refuse;
    if (refuse) {
      clients.forEach(MysqlRelay::hangUp);
    }
  }

  @Override
  public void close() {
    hangUp(gate);
    refuse(true);
    threads.shutdown();
  }

  private void relay(Socket client) throws IOException, InterruptedException {
    try (client;
        Socket upstream = new Socket()) {
      if (refusing) {
        return;
      }
      upstream.connect(new InetSocketAddress(server.host(), server.port()));
      client.setTcpNoDelay(true);
      upstream.setTcpNoDelay(true);
      AtomicBoolean deaf = new AtomicBoolean();
      inBackground(() -> passAnswers(upstream, client, deaf));
      passRequests(client, upstream, deaf);
    } finally {
      clients.remove(client);
    }
  }

  private static void passAnswers(Socket upstream, Socket client, AtomicBoolean deaf)
      throws IOException {
    try (client) {
      InputStream answers = upstream.getInputStream();
      byte[] buffer = new byte[1 << 16];
      for (int n = answers.read(buffer); n >= 0 && !deaf.get(); n = answers.read(buffer)) {
        client.getOutputStream().write(buffer, 0, n);
      }
    }
  }

  private void passRequests(Socket client, Socket upstream, AtomicBoolean deaf)
      throws IOException, InterruptedException {
    DataInputStream requests =
        new DataInputStream(new BufferedInputStream(client.getInputStream()));
    OutputStream out = upstream.getOutputStream();
    byte[] login = read(requests);
    out.write(login);
    if (login.length == HEADER + TLS_REQUEST) {
      encrypted = true;
      requests.transferTo(out);
      return;
    }
    while (true) {
      byte[] packet = read(requests);
      Cut cut = spring(packet);
      if (cut == Cut.COMMIT_LOST) {
        return;
      } else if (cut == Cut.COMMIT_UNANSWERED) {
        deaf.set(true);
      } else if (cut != null) {
        client.close();
        Thread.sleep(cut == Cut.COMMIT_LATE ? LATE_MILLIS : 0);
      }
      out.write(packet);
    }
  }

  /** A packet's header is its length in three bytes, lowest first, and its number in a command. */
  private static byte[] read(DataInputStream requests) throws IOException {
    int header = requests.readInt();
    int length = Integer.reverseBytes(header) & 0xffffff;
    byte[] packet = ByteBuffer.allocate(HEADER + length).putInt(header).array();
    requests.readFully(packet, HEADER, length);
    return packet;
  }

  private @Nullable Cut spring(byte[] packet) {
    if (traps.isEmpty()
        || packet.length == HEADER
        || packet[HEADER - 1] != 0
        || packet[HEADER] != COM_QUERY) {
      return null;
    }
    int length = Math.min(INSPECTED, packet.length - HEADER);
    boolean ddl = DDL.matcher(new String(packet, HEADER, length, ISO_8859_1)).find();
    boolean commit =
        COMMIT.matcher(new String(packet, packet.length - length, length, ISO_8859_1)).find();
    for (Trap trap : traps) {
      if ((trap.cut == Cut.DDL_UNANSWERED ? ddl : commit) && trap.sprung.complete(null)) {
        traps.remove(trap);
        return trap.cut;
      }
    }
    return null;
  }

  private static void hangUp(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private interface Transfer {
    void run() throws IOException, InterruptedException;
  }

  private void inBackground(Transfer transfer) {
    threads.execute(
        () -> {
          try {
            transfer.run();
          } catch (IOException | InterruptedException hungUp) {
            // Both sockets are closed, which is all that either side would see of a broken link.
          }
        });
  }
}
