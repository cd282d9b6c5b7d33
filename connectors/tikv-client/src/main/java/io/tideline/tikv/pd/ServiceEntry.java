package io.tideline.tikv.pd;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.proto.Etcd;
import io.tideline.tikv.TikvException;
import java.time.Instant;

/**
 * A service safe point as PD stores it.
 *
 * @param expiresAt {@link Instant#MAX} for never
 * @param createRevision changes only if the entry is deleted and written again
 */
public record ServiceEntry(
    String serviceId, long safePoint, Instant expiresAt, long createRevision) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The same from PD 4.0 on. No gRPC call of PD's own lists the entries. */
  static String directory(long clusterId) {
    return "/pd/" + Long.toUnsignedString(clusterId) + "/gc/safe_point/service/";
  }

  static ServiceEntry parse(Etcd.KeyValue stored, String directory) {
    JsonNode json;
    try {
      json = JSON.readTree(stored.getValue().toStringUtf8());
    } catch (JsonProcessingException e) {
      throw unknownForm();
    }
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
  private static long number(JsonNode json, String field) {
    JsonNode value = json.path(field);
    if (!value.isIntegralNumber() || value.bigIntegerValue().signum() < 0) {
      throw unknownForm();
    }
    return value.canConvertToLong() ? value.longValue() : Long.MAX_VALUE;
  }

  private static TikvException unknownForm() {
    return new TikvException.Permanent(
        "PD stores its safe points in a form that this Tideline does not know. Upgrade Tideline.");
  }
}
