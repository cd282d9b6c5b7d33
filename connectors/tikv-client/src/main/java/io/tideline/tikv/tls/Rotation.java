package io.tideline.tikv.tls;

import io.tideline.tikv.AccessNames;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.TlsFiles;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the newest credentials that were usable. Not thread-safe. */
public final class Rotation {
  private static final Logger LOG = LoggerFactory.getLogger(Rotation.class);
  private static final Duration REREAD_AFTER = Duration.ofSeconds(1);

  private final TlsFiles files;
  private final AccessNames names;
  private @Nullable Credentials current;
  private @Nullable String lastProblem;
  private long readNanos;

  public Rotation(TlsFiles files, AccessNames names) {
    this.names = names;
    this.files = files;
  }

  /** Throws only while the files have never been usable. */
  public Credentials current() {
    if (current == null) {
      current = new Credentials(files, names);
      readNanos = System.nanoTime();
    } else if (System.nanoTime() - readNanos > REREAD_AFTER.toNanos()) {
      current = reread(current);
      readNanos = System.nanoTime();
    }
    return current;
  }

  private Credentials reread(Credentials former) {
    try {
      Credentials next = former.reread();
      if (!next.equals(former)) {
        LOG.info("The TLS files have changed; new connections use them.");
      }
      lastProblem = null;
      return next;
    } catch (TikvException e) {
      if (!Objects.equals(e.getMessage(), lastProblem)) {
        LOG.warn("The TLS files as they were stay in use. {}", e.getMessage());
      }
      lastProblem = e.getMessage();
      return former;
    }
  }
}
