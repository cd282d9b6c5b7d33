package io.tideline.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.core.Failures;
import io.tideline.core.settings.Secret;
import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.RegistryAddress;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;

/** The REST API of Confluent's schema registry. */
public final class HttpRegistry implements SchemaRegistry {
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final int UNPROCESSABLE = 422;
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private final RegistryAddress address;
  private final Duration timeout;

  public HttpRegistry(RegistryAddress address, Duration timeout) {
    this.address = address;
    this.timeout = timeout;
  }

  @Override
  public int register(String subject, String schema) {
    try {
      HttpURLConnection request = open("/subjects/" + subject + "/versions");
      request.setRequestProperty("Content-Type", MEDIA_TYPE);
      request.setDoOutput(true);
      try (OutputStream body = request.getOutputStream()) {
        body.write(Json.bytes(Json.object().put("schema", schema).toString()));
      }
      int status = request.getResponseCode();
      if (status == HttpURLConnection.HTTP_CONFLICT || status == UNPROCESSABLE) {
        request.disconnect();
        throw Failures.permanent(
            "The schema registry at %s refuses a new schema for subject %s (HTTP %d). If tables share its topic, give each its own with sink.dispatchers. If a DDL made a change that Avro cannot resolve, such as a new type or NOT NULL, set the subject's compatibility to NONE. Then resume the feed."
                .formatted(address.url(), subject, status));
      }
      JsonNode id = answer(request).path("id");
      if (!id.isInt()) {
        throw new IOException("its answer has no schema id");
      }
      return id.intValue();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public boolean has(String subject) {
    try {
      HttpURLConnection request = open("/subjects/" + subject + "/versions");
      int status = request.getResponseCode();
      if (status == HttpURLConnection.HTTP_NOT_FOUND
          || status == HttpURLConnection.HTTP_FORBIDDEN) {
        request.disconnect();
        return false;
      }
      return !answer(request).isEmpty();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /**
   * Asks something that changes nothing.
   *
   * @throws UncheckedIOException if no registry answers, or it refuses the credentials
   */
  public void probe() {
    try {
      HttpURLConnection request = open("/schemas/types");
      // Registries before Confluent 5.5 lack this path. Their 404 still shows that they answer.
      if (request.getResponseCode() != HttpURLConnection.HTTP_NOT_FOUND) {
        answer(request);
      }
      request.disconnect();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private HttpURLConnection open(String path) throws IOException {
    HttpURLConnection request =
        (HttpURLConnection) URI.create(address.url() + path).toURL().openConnection();
    // A redirect would take the password elsewhere.
    request.setInstanceFollowRedirects(false);
    request.setConnectTimeout((int) timeout.toMillis());
    request.setReadTimeout((int) timeout.toMillis());
    request.setRequestProperty("Accept", MEDIA_TYPE + ", application/json");
    Secret user = address.user();
    Secret password = address.password();
    if (user != null && password != null) {
      byte[] pair = (user.reveal() + ":" + password.reveal()).getBytes(UTF_8);
      request.setRequestProperty(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(pair));
    }
    return request;
  }

  private static JsonNode answer(HttpURLConnection request) throws IOException {
    int status = request.getResponseCode();
    if (status != HttpURLConnection.HTTP_OK) {
      request.disconnect();
      throw new IOException("HTTP " + status);
    }
    try (InputStream body = request.getInputStream()) {
      return MAPPER.readTree(body);
    }
  }

  private UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(
        "The schema registry at %s cannot be used (%s). Check that it runs, and the address and credentials in schema-registry."
            .formatted(address.url(), cause.getMessage()),
        cause);
  }
}
