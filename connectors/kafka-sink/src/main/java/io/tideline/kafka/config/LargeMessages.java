package io.tideline.kafka.config;

import static io.tideline.kafka.config.Parameter.CLAIM_CHECK_RAW;
import static io.tideline.kafka.config.Parameter.CLAIM_CHECK_URI;
import static io.tideline.kafka.config.Parameter.LARGE_OPTION;
import static io.tideline.kafka.config.Parameter.TIDB_EXTENSION;

import io.tideline.core.settings.RawSetting;
import io.tideline.formats.protocol.ProtocolName;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a row whose message is too large.
 *
 * @param sendKey whether its key is sent in its place; if not, it ends the feed
 * @param storage where the whole message is put, without a final slash
 * @param rawValue whether the stored file is the bare value
 */
public record LargeMessages(boolean sendKey, @Nullable String storage, boolean rawValue)
    implements Serializable {
  static LargeMessages of(Options options) {
    String option = options.oneOf(LARGE_OPTION, "none", "handle-key-only", "claim-check");
    if (!option.equals("none")) {
      checkProtocol(options);
    }
    if (!option.equals("claim-check")) {
      options.ignore(CLAIM_CHECK_URI, "without claim-check");
      return new LargeMessages(!option.equals("none"), null, false);
    }
    RawSetting uri = options.given(CLAIM_CHECK_URI);
    if (!uri.value().strip().matches("(?i)(/|[a-z][a-z0-9+.-]*://)[^?@]+|abfss?://[^?:]+")) {
      throw uri.error(
          "must be a path of a Flink file system, such as s3://bucket/folder; its keys and endpoint go in Flink's configuration, not here");
    }
    boolean raw = options.flag(CLAIM_CHECK_RAW);
    if (raw && options.protocol == ProtocolName.OPEN_PROTOCOL) {
      throw options
          .given(CLAIM_CHECK_RAW)
          .error("cannot be used with open-protocol, whose key is part of the row; remove it");
    }
    return new LargeMessages(true, uri.value().strip().replaceFirst("/+$", ""), raw);
  }

  private static void checkProtocol(Options options) {
    RawSetting option = options.given(LARGE_OPTION);
    if (options.protocol == ProtocolName.CANAL_JSON) {
      // Only the extension tells a consumer that a row is not whole.
      if (!options.isGiven(TIDB_EXTENSION)) {
        options.imply(TIDB_EXTENSION, "true");
        options.notes.add(option.place() + " turns enable-tidb-extension on");
      } else if (!options.flag(TIDB_EXTENSION)) {
        throw option.error("needs enable-tidb-extension=true");
      }
    } else if (options.protocol != ProtocolName.OPEN_PROTOCOL
        && options.protocol != ProtocolName.SIMPLE) {
      throw option.error("works only with canal-json, open-protocol and simple; remove it");
    }
  }
}
