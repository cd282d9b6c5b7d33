package io.tideline.source.enumerator;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URLClassLoader;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flink closes an enumerator in the background, and the job's class loader without waiting for
 * that. Unless the classes that closing needs are loaded by then, each ended job leaves threads and
 * connections in the JobManager.
 */
public final class ClosingClasses {
  private static final Logger LOG = LoggerFactory.getLogger(ClosingClasses.class);
  private static final String SUFFIX = ".class";
  private static final Pattern NEEDED =
      Pattern.compile(
          ".*(tideline/(tikv|source)/.*|tideline/core/Failures|(grpc(/internal|/netty|/stub|/util)?|netty/(buffer|channel(/nio|/socket/nio)?|handler/(codec(/http2)?|ssl)|util(/concurrent|/internal)?))/[^/]+)\\.class");

  /**
   * Left out of {@link #NEEDED}: an enumerator never uses these, and each loaded class costs the
   * JobManager metaspace once for every feed.
   */
  private static final Pattern UNUSED =
      Pattern.compile(
          "tideline/source/(reader|table)/|/(grpc|netty)/.*(Server|Datagram|Domain|Uds)"
              + "|/grpc/util/(?!.*LoadBalancerProvider)|/netty/handler/codec/(?!http2/|.*Exception|ByteToMessageDecoder)"
              + "|/http2/.*(Multiplex|StreamChannel|FrameCodec|Upgrade|ToHttp|[Cc]ompressor|MaxRst|WeightedFair|Frame\\.)"
              + "|/(HashedWheelTimer|ThreadDeathWatcher|ThreadPerChannel|ManualIo|AutoScaling|UnorderedThreadPool|NonSticky|NetUtilSubstitutions|ByteBufProcessor|CleanerJava[26]|MigratingThread|Spiffe)");

  private ClosingClasses() {}

  public static void load() {
    if (!(ClosingClasses.class.getClassLoader() instanceof URLClassLoader loader)) {
      // From Flink's lib/, whose loader is never closed.
      return;
    }
    try (JarFile jar =
        new JarFile(
            new File(
                ClosingClasses.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI()))) {
      jar.stream()
          .map(JarEntry::getName)
          .filter(NEEDED.asMatchPredicate())
          .filter(UNUSED.asPredicate().negate())
          .forEach(entry -> load(entry, loader));
    } catch (IOException | URISyntaxException | IllegalArgumentException e) {
      LOG.warn("The job's jar cannot be listed, so its connections may outlive it.", e);
    }
  }

  private static void load(String entry, ClassLoader loader) {
    try {
      loader.loadClass(entry.substring(0, entry.length() - SUFFIX.length()).replace('/', '.'));
    } catch (ClassNotFoundException | LinkageError e) {
      LOG.debug("{} needs an optional library.", entry);
    }
  }
}
