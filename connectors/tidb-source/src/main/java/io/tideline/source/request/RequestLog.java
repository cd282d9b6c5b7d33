package io.tideline.source.request;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.tideline.codec.key.Handles;
import io.tideline.source.split.TableRange;
import io.tideline.tikv.TikvException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What PD keeps for a feed beside its safe points. A feed has none until it gets a request, or a
 * load takes more than one slice.
 *
 * @param last the number of the newest request, even if that is gone
 * @param owner what the job that last wrote has said of itself
 */
public record RequestLog(long last, List<Request> requests, Owner owner) {
  static final RequestLog EMPTY = new RequestLog(0, List.of(), new Owner(0, 0, 0, 0, null));

  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * @param firstEpoch that of the start that began its state
   * @param sliceSteps how far a completed checkpoint has counted the steps of sliced loads
   * @param passed the number of the last request that {@code rules} takes account of
   * @param rules the filter below the later requests; null until a job has said
   */
  public record Owner(
      long epoch, long firstEpoch, long sliceSteps, long passed, @Nullable List<String> rules) {}

  /** The filter that the job of an epoch has at a ts; null if that of its arguments. */
  public @Nullable List<String> rulesAt(long ts, long epoch) {
    List<String> rules = owner.rules;
    for (Request request : requests) {
      if (request.ask() instanceof Request.Filter filter
          && request.number() > owner.passed
          && request.placedTs() != 0
          && request.placedTs() <= ts) {
        rules = filter.rules();
      }
    }
    return owner.epoch == epoch ? rules : null;
  }

  /** Adds a command's requests, unless an earlier try has. */
  public RequestLog plus(List<Request.Ask> asks, long madeTs) {
    if (!madeAt(madeTs).isEmpty()) {
      return this;
    }
    List<Request> all = new ArrayList<>(requests);
    long number = last;
    for (Request.Ask ask : asks) {
      all.add(new Request(++number, madeTs, 0, ask));
    }
    return new RequestLog(number, all, owner);
  }

  public List<Request> madeAt(long madeTs) {
    return requests.stream().filter(request -> request.madeTs() == madeTs).toList();
  }

  public RequestLog without(Predicate<Request> gone) {
    return new RequestLog(last, requests.stream().filter(gone.negate()).toList(), owner);
  }

  String text() {
    ObjectNode json = JSON.createObjectNode().put("format", FORMAT).put("last", last);
    json.putObject("owner")
        .put("epoch", owner.epoch)
        .put("first_epoch", owner.firstEpoch)
        .put("slice_steps", owner.sliceSteps)
        .put("passed", owner.passed)
        .set("rules", JSON.valueToTree(owner.rules));
    ArrayNode list = json.putArray("requests");
    for (Request request : requests) {
      ObjectNode item =
          list.addObject()
              .put("number", request.number())
              .put("made_ts", request.madeTs())
              .put("placed_ts", request.placedTs());
      if (request.ask() instanceof Request.Filter filter) {
        item.set("rules", JSON.valueToTree(filter.rules()));
      } else if (request.ask() instanceof Request.Rate rate) {
        item.put("rate", rate.bytesPerSecond());
      } else if (request.ask() instanceof Request.Backfill backfill) {
        ArrayNode ranges = item.put("backfill", backfill.name()).putArray("ranges");
        backfill.ranges().forEach(range -> ranges.addArray().add(range.first()).add(range.last()));
      } else if (request.ask() instanceof Request.Cut cut) {
        ArrayNode ranges = item.put("cut", cut.name()).putArray("ranges");
        for (TableRange range : cut.ranges()) {
          ranges
              .addArray()
              .add(range.name())
              .add(HexFormat.of().formatHex(range.start().toByteArray()));
        }
      }
    }
    return json.toString();
  }

  static RequestLog parse(String text) {
    try {
      JsonNode json = JSON.readTree(text);
      if (json.path("format").asInt() != FORMAT) {
        throw unknownForm();
      }
      List<Request> requests = new ArrayList<>();
      for (JsonNode item : json.required("requests")) {
        requests.add(
            new Request(
                number(item, "number"),
                number(item, "made_ts"),
                number(item, "placed_ts"),
                askOf(item)));
      }
      JsonNode owner = json.required("owner");
      return new RequestLog(
          number(json, "last"),
          requests,
          new Owner(
              number(owner, "epoch"),
              number(owner, "first_epoch"),
              number(owner, "slice_steps"),
              number(owner, "passed"),
              owner.hasNonNull("rules") ? rulesOf(owner) : null));
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw unknownForm();
    }
  }

  private static Request.Ask askOf(JsonNode item) {
    if (item.has("rules")) {
      return new Request.Filter(rulesOf(item));
    }
    if (item.has("rate")) {
      return new Request.Rate(number(item, "rate"));
    }
    if (item.has("cut")) {
      List<TableRange> parts = new ArrayList<>();
      for (JsonNode part : item.required("ranges")) {
        parts.add(
            new TableRange(
                part.required(0).asText(), ByteString.fromHex(part.required(1).asText())));
      }
      return new Request.Cut(item.required("cut").asText(), parts);
    }
    List<Handles> ranges = new ArrayList<>();
    item.required("ranges")
        .forEach(
            range ->
                ranges.add(new Handles(range.required(0).asLong(), range.required(1).asLong())));
    return new Request.Backfill(item.required("backfill").asText(), ranges);
  }

  private static List<String> rulesOf(JsonNode parent) {
    List<String> rules = new ArrayList<>();
    parent.required("rules").forEach(rule -> rules.add(rule.asText()));
    return rules;
  }

  private static long number(JsonNode parent, String field) {
    return parent.required(field).asLong();
  }

  private static TikvException unknownForm() {
    return new TikvException.Permanent(
        "PD holds the feed's requests in a form that this Tideline does not know. Use the release that wrote them, or a newer one.");
  }
}
