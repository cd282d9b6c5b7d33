package io.tideline.iceberg.write;

import java.lang.reflect.Field;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.iceberg.util.ThreadPools;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Iceberg and Hadoop start threads and add shutdown hooks for the life of the JVM. On a session
 * cluster those would keep each ended job's classes, until the metaspace is full.
 */
final class Leftovers {
  private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);
  private static final String POOL_HOOK = "DelayedShutdownHook-for-";
  private static final long HOOK_MILLIS = 2000;

  private Leftovers() {}

  /**
   * Runs their hooks now, which ends their pools and closes their file systems. Does nothing for a
   * library on the class path, as in Flink's lib/, which also serves later jobs.
   *
   * @param job the context class loader of the job's threads, which is done with Iceberg
   */
  static void release(ClassLoader job) {
    ClassLoader own = ThreadPools.class.getClassLoader();
    if (!(own instanceof URLClassLoader)) {
      return;
    }
    try {
      if (own.equals(FileSystem.class.getClassLoader())) {
        ((Thread) staticField(FileSystem.Statistics.class, "STATS_DATA_CLEANER")).interrupt();
      }
      for (Thread hook : shutdownHooks()) {
        boolean ofPool =
            hook.getName().startsWith(POOL_HOOK)
                && (job.equals(hook.getContextClassLoader())
                    || own.equals(hook.getContextClassLoader()));
        if ((ofPool || own.equals(hook.getClass().getClassLoader()))
            && Runtime.getRuntime().removeShutdownHook(hook)) {
          hook.start();
          hook.join(HOOK_MILLIS);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.warn("This job's classes may stay in the metaspace.", e);
    }
  }

  /** Neither library hands out its hooks. Flink's default JVM options open java.lang. */
  private static List<Thread> shutdownHooks() throws ReflectiveOperationException {
    Class<?> registry = Class.forName("java.lang.ApplicationShutdownHooks");
    synchronized (registry) {
      // Null once the JVM shuts down.
      Map<?, ?> hooks = (Map<?, ?>) staticField(registry, "hooks");
      return hooks == null ? List.of() : hooks.keySet().stream().map(Thread.class::cast).toList();
    }
  }

  private static Object staticField(Class<?> owner, String name)
      throws ReflectiveOperationException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(null);
  }
}
