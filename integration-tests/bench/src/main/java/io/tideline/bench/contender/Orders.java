package io.tideline.bench.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * A contender's main loop. A line of input starts a feed with its tab-separated words, an empty one
 * stops the latest, and a line of output confirms that. The end of the input ends the process.
 */
public final class Orders {
  /** Asks for a garbage collection, and a line with the bytes of heap that it leaves. */
  public static final String COLLECT = "collect";

  interface Starter {
    AutoCloseable start(List<String> words) throws Exception;
  }

  private Orders() {}

  static void follow(Starter starter) {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      Deque<AutoCloseable> feeds = new ArrayDeque<>();
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        if (line.isEmpty()) {
          feeds.pop().close();
          System.out.println("stopped");
        } else if (line.equals(COLLECT)) {
          MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
          memory.gc();
          System.out.println(memory.getHeapMemoryUsage().getUsed());
        } else {
          feeds.push(starter.start(List.of(line.split("\t", -1))));
        }
      }
      Runtime.getRuntime().halt(0);
    } catch (Exception e) {
      System.err.println("The contender failed: " + e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }
}
