package io.tideline.kafka.delivery;

import io.tideline.kafka.config.SinkSettings;
import java.io.Serializable;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where one submission of a feed writes.
 *
 * @param epoch PD's time at the submission, which keeps its transactional ids apart from all others
 */
public record KafkaTarget(SinkSettings settings, String feedId, long epoch, int batchBytes)
    implements Serializable {
  String transactionalIdPrefix() {
    return feedPrefix() + epoch;
  }

  /** The epoch in a transactional id of this feed; empty for anyone else's. */
  OptionalLong epochOf(String transactionalId) {
    Matcher id =
        Pattern.compile(Pattern.quote(feedPrefix()) + "(\\d{1,18})-\\d+-\\d+")
            .matcher(transactionalId);
    return id.matches() ? OptionalLong.of(Long.parseLong(id.group(1))) : OptionalLong.empty();
  }

  /** A feed id has no dot, so this starts no other feed's ids. */
  private String feedPrefix() {
    return "tideline-" + feedId + ".";
  }
}
