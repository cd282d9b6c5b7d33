package io.tideline.flinkruntime;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/**
 * Runs the main class named by the first argument until standard input closes. The kernel closes
 * that pipe however the parent process dies, so no child is left behind.
 */
public final class Tethered {
  private Tethered() {}

  public static void main(String[] args) throws Throwable {
    Thread tether = new Thread(Tethered::haltWhenInputCloses, "tether");
    tether.setDaemon(true);
    tether.start();
    MethodHandles.publicLookup()
        .findStatic(
            Class.forName(args[0]), "main", MethodType.methodType(void.class, String[].class))
        .invokeExact(Arrays.copyOfRange(args, 1, args.length));
  }

  private static void haltWhenInputCloses() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      System.err.println("Lost the pipe to the parent process: " + e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }
}
