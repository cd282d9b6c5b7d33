package io.tideline.core.expression;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON as TiDB prints it. A part of a document stays its exact text, since JSON_UNQUOTE shows
 * that.
 */
final class JsonText {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .build();

  private static final Pattern STEP =
      Pattern.compile("\\.([A-Za-z_]\\w*+)|\\.\"([^\"\\\\*\\p{Cntrl}]++)\"|\\[(\\d{1,9})]");

  private JsonText() {}

  /** A path's keys and array indexes; null for one with wildcards, ranges or escapes. */
  static @Nullable List<Object> path(String text) {
    if (!text.startsWith("$")) {
      return null;
    }
    List<Object> steps = new ArrayList<>();
    Matcher step = STEP.matcher(text);
    for (int at = 1; at < text.length(); at = step.end()) {
      if (!step.region(at, text.length()).lookingAt()) {
        return null;
      }
      steps.add(
          step.group(3) != null
              ? Integer.valueOf(step.group(3))
              : Objects.requireNonNullElse(step.group(1), step.group(2)));
    }
    return steps;
  }

  /** Null if the document has nothing there. */
  static @Nullable String at(String document, List<Object> path) {
    String json = document;
    for (Object step : path) {
      if (step instanceof Integer index && !json.startsWith("[")) {
        // A value that is no array counts as an array of itself.
        json = index == 0 ? json : null;
      } else {
        json = children(json).get(step);
      }
      if (json == null) {
        return null;
      }
    }
    return json;
  }

  /** An object's members by key, an array's elements by index, and nothing for a scalar. */
  static Map<Object, String> children(String json) {
    Map<Object, String> children = new HashMap<>();
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken().isStructStart()) {
        while (!parser.nextToken().isStructEnd()) {
          Object key = children.size();
          if (parser.currentToken() == JsonToken.FIELD_NAME) {
            key = parser.currentName();
            parser.nextToken();
          }
          int from = (int) parser.currentTokenLocation().getCharOffset();
          parser.skipChildren().finishToken();
          children.put(key, json.substring(from, (int) parser.currentLocation().getCharOffset()));
        }
      }
    } catch (IOException e) {
      throw unreadable();
    }
    return children;
  }

  /** The content of a string, and any other value as it is. */
  static String unquoted(String json) {
    if (!json.startsWith("\"")) {
      return json;
    }
    try (JsonParser parser = JSON.createParser(json)) {
      return parser.nextTextValue();
    } catch (IOException e) {
      throw unreadable();
    }
  }

  /** Without its cause, whose message would show the document. */
  private static EvaluationException unreadable() {
    return new EvaluationException("a JSON value cannot be read");
  }
}
