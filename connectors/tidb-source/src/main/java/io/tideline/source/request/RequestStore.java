package io.tideline.source.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.tikv.TikvException;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.PdStore;
import java.util.List;
import java.util.function.UnaryOperator;

/** Reads and changes a feed's {@link RequestLog}, which is one key in PD. Calls block. */
public final class RequestStore {
  /** PD takes up to 1.5 MiB in one write, and a job reads the whole key each second. */
  public static final int MOST_BYTES = 512 << 10;

  private final PdStore keys;
  private final String key;

  public RequestStore(PdClient pd, String feedId) {
    keys = pd.keys();
    key = "/tideline/feeds/" + feedId;
  }

  public static boolean isUnderHalfFull(RequestLog log) {
    return log.text().getBytes(UTF_8).length < MOST_BYTES / 2;
  }

  public RequestLog read() {
    return logOf(keys.read(key));
  }

  /**
   * Returns the log as it is stored afterwards.
   *
   * @param change is applied again after another writer's change, or after its own
   */
  public RequestLog update(UnaryOperator<RequestLog> change) {
    while (true) {
      PdStore.Value stored = keys.read(key);
      RequestLog before = logOf(stored);
      RequestLog after = change.apply(before);
      if (after.equals(before) || keys.replace(key, stored, after.text())) {
        return after;
      }
    }
  }

  /**
   * Adds a command's requests.
   *
   * @throws TikvException.Permanent if they do not fit
   */
  public void submit(List<Request.Ask> asks, long madeTs) {
    update(
        log -> {
          RequestLog next = log.plus(asks, madeTs);
          if (next.text().getBytes(UTF_8).length > MOST_BYTES) {
            throw new TikvException.Permanent(
                "The feed's recent requests would pass the limit of %d KiB. Ask for less, or try again once TiDB's GC has passed the earlier ones."
                    .formatted(MOST_BYTES >> 10));
          }
          return next;
        });
  }

  public void delete() {
    for (PdStore.Value stored = keys.read(key); stored.revision() != 0; stored = keys.read(key)) {
      keys.replace(key, stored, null);
    }
  }

  private static RequestLog logOf(PdStore.Value stored) {
    return stored.revision() == 0 ? RequestLog.EMPTY : RequestLog.parse(stored.text());
  }
}
