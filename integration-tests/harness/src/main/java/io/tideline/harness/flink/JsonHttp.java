package io.tideline.harness.flink;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;

/** Requests and errors as Flink's REST API frames them. */
final class JsonHttp {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String baseUrl;

  JsonHttp(String baseUrl) {
    this.baseUrl = baseUrl.replaceFirst("/$", "");
  }

  JsonNode get(String path) {
    return send("GET", path, "application/json", BodyPublishers.noBody());
  }

  JsonNode send(String method, String path, Map<String, ?> body) {
    String json = JSON.valueToTree(body).toString();
    return send(method, path, "application/json", BodyPublishers.ofString(json));
  }

  JsonNode upload(String path, Path jar) throws FileNotFoundException {
    String boundary = UUID.randomUUID().toString();
    String disposition = "Content-Disposition: form-data; name=\"jarfile\"; filename=\"job.jar\"";
    return send(
        "POST",
        path,
        "multipart/form-data; boundary=" + boundary,
        BodyPublishers.concat(
            BodyPublishers.ofString("--" + boundary + "\r\n" + disposition + "\r\n\r\n"),
            BodyPublishers.ofFile(jar),
            BodyPublishers.ofString("\r\n--" + boundary + "--\r\n")));
  }

  private JsonNode send(String method, String path, String contentType, BodyPublisher body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(baseUrl + path))
            .timeout(Waits.TIMEOUT)
            .header("Content-Type", contentType)
            .method(method, body)
            .build();
    try {
      HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
      JsonNode json = JSON.readTree(response.body());
      if (response.statusCode() / 100 != 2) {
        StringJoiner message = new StringJoiner("\n");
        message.add(method + " " + path + " answered " + response.statusCode() + ":");
        json.path("errors").forEach(error -> message.add(error.asText()));
        throw new FlinkRestException(message.toString());
      }
      return json;
    } catch (IOException e) {
      throw new UncheckedIOException(method + " " + request.uri() + " failed", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted during " + method + " " + path, e);
    }
  }
}
