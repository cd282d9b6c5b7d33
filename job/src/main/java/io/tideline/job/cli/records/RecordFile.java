package io.tideline.job.cli.records;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.job.config.Flag;
import io.tideline.job.config.ParsedFlags;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/** One revision of a record, as JSON. */
final class RecordFile {
  private static final int VERSION = 1;
  private static final Set<String> OPTIONAL = Set.of("previous", "restored_from");
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

  private RecordFile() {}

  static String textOf(FeedRecord record) {
    ObjectNode json = JSON.createObjectNode().put("version", VERSION);
    json.set("feed", JSON.valueToTree(record));
    return json.toPrettyString();
  }

  static FeedRecord parse(Path file, String text) throws UnusableRecordException {
    JsonNode json = treeOf(text);
    JsonNode feed = json.path("feed");
    if (json.path("version").asInt() > VERSION) {
      throw unusable(file + " is from a newer Tideline. Use that release.", feed);
    }
    FeedRecord record =
        json.path("version").asInt() == VERSION ? read(feed, FeedRecord.class) : null;
    if (record == null || !record.id().equals(file.getParent().getName()) || !isUsable(record)) {
      // Jackson's own message would quote the file.
      throw unusable(
          "The record %s is damaged. Put it back from a backup, or end the feed with tideline remove."
              .formatted(file),
          feed);
    }
    return record;
  }

  private static boolean isUsable(FeedRecord record) {
    ParsedFlags flags = record.settings().asGiven();
    return record.run().jobId().matches("\\w+")
        && flags.text(Flag.TARGET_TS, "0").matches("\\d{1,18}");
  }

  private static UnusableRecordException unusable(String message, JsonNode feed) {
    return new UnusableRecordException(message, read(feed.path("settings"), FeedSettings.class));
  }

  private static JsonNode treeOf(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  /** Null unless all of it is there. */
  private static <T> @Nullable T read(JsonNode json, Class<T> type) {
    try {
      return json.isObject() && !hasGap(json) ? JSON.treeToValue(json, type) : null;
    } catch (JsonProcessingException e) {
      return null;
    }
  }

  private static boolean hasGap(JsonNode json) {
    return json.isObject()
        ? json.properties().stream()
            .anyMatch(
                field ->
                    field.getValue().isNull()
                        ? !OPTIONAL.contains(field.getKey())
                        : hasGap(field.getValue()))
        : StreamSupport.stream(json.spliterator(), false).anyMatch(JsonNode::isNull);
  }
}
