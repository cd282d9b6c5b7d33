package io.tideline.tikv.pd;

import io.tideline.proto.Etcd;
import io.tideline.tikv.TikvException;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A service safe point as PD stores it.
 *
 * @param expiresAt {@link Instant#MAX} for never
 * @param createRevision changes only if the entry is deleted and written again
 */
public record ServiceEntry(
    String serviceId, long safePoint, Instant expiresAt, long createRevision) {
  /** The same from PD 4.0 on. No gRPC call of PD's own lists the entries. */
  static String directory(long clusterId) {
    return "/pd/" + Long.toUnsignedString(clusterId) + "/gc/safe_point/service/";
  }

  static ServiceEntry parse(Etcd.KeyValue stored, String directory) {
    String json = stored.getValue().toStringUtf8();
    long expiry = number(json, "expired_at");
    return new ServiceEntry(
        stored.getKey().toStringUtf8().substring(directory.length()),
        number(json, "safe_point"),
        expiry > Instant.MAX.getEpochSecond() ? Instant.MAX : Instant.ofEpochSecond(expiry),
        stored.getCreateRevision());
  }

  /** PD counts whole seconds. */
  public boolean isLiveAt(long nowMillis) {
    return expiresAt.getEpochSecond() >= nowMillis / 1000;
  }

  /** Unsigned values beyond a long's range mean "never" and "nothing", and are capped. */
  private static long number(String json, String field) {
    Matcher value = Pattern.compile("[{,]\"" + field + "\":(\\d{1,20})").matcher(json);
    if (!value.find()) {
      throw new TikvException.Permanent(
          "PD stores its safe points in a form that this Tideline does not know. Upgrade Tideline.");
    }
    long number = Long.parseUnsignedLong(value.group(1));
    return number < 0 ? Long.MAX_VALUE : number;
  }
}
