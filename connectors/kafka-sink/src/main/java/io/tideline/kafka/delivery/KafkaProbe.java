package io.tideline.kafka.delivery;

import io.tideline.core.settings.CredentialException;
import io.tideline.kafka.config.ClientSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** Asks whether every broker answers. It connects at the first question. Not thread-safe. */
public final class KafkaProbe implements AutoCloseable {
  private final ClientSettings client;
  private @Nullable Admin admin;

  public KafkaProbe(KafkaTarget target) {
    client = target.settings().client();
  }

  /** Null if they do. Blocks for about this long at most. */
  public @Nullable String problem(Duration patience) throws InterruptedException {
    int millis = (int) patience.toMillis();
    String silent = "Kafka at " + client.brokers();
    try {
      if (admin == null) {
        admin = Clients.admin(client, patience);
      }
      for (Node broker :
          answer(
              admin.describeCluster(new DescribeClusterOptions().timeoutMs(millis)).nodes(),
              millis)) {
        silent = "Kafka's broker %s:%d".formatted(broker.host(), broker.port());
        ask(admin, broker, millis);
      }
      return null;
    } catch (ExecutionException | KafkaException | CredentialException e) {
      if (!(e.getCause() instanceof org.apache.kafka.common.errors.TimeoutException)) {
        return KafkaErrors.explain(e, client).getMessage();
      }
    } catch (TimeoutException e) {
      // The same as the client's own.
    }
    return silent
        + " does not answer, so the feed waits. Check that it runs, and the route to it from the TaskManagers.";
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }

  private static void ask(Admin admin, Node broker, int millis)
      throws ExecutionException, InterruptedException, TimeoutException {
    ConfigResource own = new ConfigResource(ConfigResource.Type.BROKER, broker.idString());
    try {
      answer(
          admin.describeConfigs(List.of(own), new DescribeConfigsOptions().timeoutMs(millis)).all(),
          millis);
    } catch (ExecutionException e) {
      // A refusal is an answer.
      if (!(e.getCause() instanceof AuthorizationException)) {
        throw e;
      }
    }
  }

  private static <T> T answer(KafkaFuture<T> call, int millis)
      throws ExecutionException, InterruptedException, TimeoutException {
    return call.get(millis, TimeUnit.MILLISECONDS);
  }
}
