package io.tideline.e2e.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;

/** Iceberg's own handlers of the REST protocol, on loopback and behind a bearer token. */
final class RestCatalogServer implements AutoCloseable {
  static final String TOKEN = "token-of-the-test";

  private static final Map<Class<?>, Integer> STATUS =
      Map.of(
          NotAuthorizedException.class, 401,
          NoSuchTableException.class, 404,
          NoSuchNamespaceException.class, 404,
          AlreadyExistsException.class, 409,
          CommitFailedException.class, 409);

  private final ObjectMapper json =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);
  private final JdbcCatalog backend;
  private final HttpServer server;

  RestCatalogServer(JdbcCatalog backend) throws IOException {
    this.backend = backend;
    RESTSerializers.registerAll(json);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/v1/", this::serve);
    server.start();
  }

  String uri() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      int status = 200;
      Object answer;
      try {
        answer = answer(exchange);
      } catch (RuntimeException e) {
        status = STATUS.getOrDefault(e.getClass(), 400);
        answer =
            ErrorResponse.builder()
                .responseCode(status)
                .withType(e.getClass().getSimpleName())
                .withMessage(e.toString())
                .build();
      }
      if (answer == null) {
        exchange.sendResponseHeaders(204, -1);
      } else {
        byte[] body = json.writeValueAsBytes(answer);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Object answer(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    if (!("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      throw new NotAuthorizedException(
          "refused %s", exchange.getRequestHeaders().getFirst("Authorization"));
    }
    String path = exchange.getRequestURI().getRawPath().substring("/v1/".length());
    List<String> parts =
        Stream.of(path.split("/")).map(part -> URLDecoder.decode(part, UTF_8)).toList();
    Namespace namespace = parts.size() > 1 ? Namespace.of(parts.get(1)) : Namespace.empty();
    TableIdentifier table = parts.size() > 3 ? TableIdentifier.of(namespace, parts.get(3)) : null;
    String route =
        path.replaceFirst("^namespaces/[^/]+", "namespaces/N")
            .replaceFirst("/tables/[^/]+", "/tables/T");
    return switch (exchange.getRequestMethod() + " " + route) {
      case "GET config" -> ConfigResponse.builder().build();
      case "GET namespaces" -> CatalogHandlers.listNamespaces(backend, namespace);
      case "POST namespaces" ->
          CatalogHandlers.createNamespace(
              backend, json.readValue(body, CreateNamespaceRequest.class));
      case "GET namespaces/N" -> CatalogHandlers.loadNamespace(backend, namespace);
      case "GET namespaces/N/tables" -> CatalogHandlers.listTables(backend, namespace);
      case "POST namespaces/N/tables" ->
          CatalogHandlers.stageTableCreate(
              backend, namespace, json.readValue(body, CreateTableRequest.class));
      case "GET namespaces/N/tables/T" ->
          CatalogHandlers.loadTable(backend, table, RESTCatalogProperties.SnapshotMode.ALL);
      case "POST namespaces/N/tables/T" ->
          CatalogHandlers.updateTable(
              backend, table, json.readValue(body, UpdateTableRequest.class));
      case "DELETE namespaces/N/tables/T" -> {
        CatalogHandlers.purgeTable(backend, table);
        yield null;
      }
      case "POST tables/rename" -> {
        CatalogHandlers.renameTable(backend, json.readValue(body, RenameTableRequest.class));
        yield null;
      }
      case "POST namespaces/N/tables/T/metrics" -> null;
      default -> throw new UnsupportedOperationException(route);
    };
  }
}
