package io.tideline.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tideline.e2e.Checkout;
import io.tideline.e2e.Feed;
import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.harness.flink.StandaloneFlink;
import io.tideline.harness.kafka.OAuthKafka;
import io.tideline.harness.validate.Scope;
import io.tideline.simulator.tidb.Table;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.security.Security;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Logins of the packaged jar, with nothing else on its class path but Flink. */
class SaslFromJarIT extends SimulatedFeedTest {
  private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.";
  private static final String STOCK = OAUTH + "OAuthBearerLoginCallbackHandler";
  private static final String PLUGGED = "io.tideline.e2e.cli.PluggedLogin";
  private static final String SCRAM =
      "&sasl-mechanism=scram-sha-256&sasl-user=%s&sasl-password=%s"
          .formatted(OAuthKafka.CLIENT, OAuthKafka.SECRET);

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  static Path dir;

  private static OAuthKafka kafka;
  private static Path plugIn;
  private static URLClassLoader flinksClasses;

  @BeforeAll
  static void startBroker() throws Exception {
    kafka = new OAuthKafka(dir);
    plugIn = PluggedLogin.Jar.in(dir);
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.broker.bootstrapServers()))) {
      ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
      admin
          .alterUserScramCredentials(
              List.of(
                  new UserScramCredentialUpsertion(OAuthKafka.CLIENT, scram, OAuthKafka.SECRET)))
          .all()
          .get();
    }
    try (Stream<Path> jars = Files.list(Checkout.FLINK_JARS)) {
      flinksClasses =
          loader(
              jars.filter(jar -> !jar.getFileName().toString().contains("log4j")).toList(),
              ClassLoader.getPlatformClassLoader());
    }
  }

  @AfterAll
  static void stopBroker() throws Exception {
    kafka.close();
    flinksClasses.close();
  }

  @Test
  void jobsInOneJvmLogInTogetherAndInTurnAndLeaveNothingBehind() throws Exception {
    List<Provider> before = List.of(Security.getProviders());

    List<WeakReference<ClassLoader>> ended = runThreeJobs();

    assertThat(Security.getProviders()).containsExactlyElementsOf(before);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              System.gc();
              return ended.stream().allMatch(loader -> loader.refersTo(null));
            });
  }

  @Test
  void aFailedLoginNamesItsCause() throws Exception {
    try (URLClassLoader job = loader(List.of(Checkout.JOB_JAR), flinksClasses)) {
      assertThat(check(job, oauth(PLUGGED, OAuthKafka.SECRET)))
          .contains("ERROR", PLUGGED, "pipeline.classpaths");
      assertThat(check(job, oauth(STOCK, "hunter3")))
          .contains("ERROR", "The login for Kafka", "401")
          .doesNotContain("hunter");
    }
  }

  @Test
  @Tag("long")
  void feedsOnOneClusterDeliverWithOauthAPlugInAndScram() throws Exception {
    String allowed = "-D" + OAuthKafka.ALLOWED_URLS + "=" + kafka.tokenUrl;
    Table orders = createTable("orders");
    writeTo(kafka.broker);
    try (StandaloneFlink flink =
            StandaloneFlink.builder(dir.resolve("flink"), Checkout.FLINK_JARS)
                .config("env.java.opts.all", allowed)
                .config("execution.checkpointing.dir", "file:" + dir.resolve("state"))
                .config("execution.checkpointing.interval", "2s")
                .start();
        Feed plugged = new Feed(stack, cluster.pdAddresses(), kafka.broker);
        Feed scram = new Feed(stack, cluster.pdAddresses(), kafka.broker)) {
      Tideline tideline = new Tideline(dir.resolve("unpacked"));
      tideline.environment.putAll(
          Map.of(
              "TIDELINE_FLINK", flink.webUrl(),
              "TIDELINE_JAVA_OPTS", allowed,
              "TIDELINE_CLASSPATH", plugIn.toString()));
      String pd = "--pd=" + cluster.pdAddresses();
      String withPlugIn = "--sink-uri=" + uri(plugged.topic, oauth(PLUGGED, OAuthKafka.SECRET));
      String stock = "--sink-uri=" + uri(feed.topic, oauth(STOCK, OAuthKafka.SECRET));
      long start = cluster.now();
      tideline.run("check", pd, withPlugIn).ok();

      Map<Feed, List<String>> feeds =
          Map.of(
              feed, List.of(stock),
              plugged, List.of(withPlugIn, "-Dpipeline.classpaths=" + plugIn.toUri()),
              scram, List.of("--sink-uri=" + uri(scram.topic, SCRAM)));
      for (Feed each : List.of(feed, plugged, scram)) {
        List<String> words = new ArrayList<>(List.of("create", "--json", "-c", each.id, pd));
        words.addAll(feeds.get(each));
        words.add("--start-ts=" + start);
        each.follow(flink.rest(), jobOf(tideline.call(words.toArray(String[]::new))));
      }
      insert(orders, 0, 5).commit();
      tideline.call("pause", "-c", feed.id).ok();
      feed.follow(flink.rest(), jobOf(tideline.call("resume", "--json", "-c", feed.id, stock)));
      long end = insert(orders, 5, 10).commit();

      for (Feed each : feeds.keySet()) {
        each.awaitWatermark(end);
        each.assertHolds(cluster.ledger(), new Scope(start, end, (database, table) -> true));
        assertThat(each.restarts()).isZero();
      }
      writeTo(stack.kafka);
    }
  }

  /** The first keeps a producer open while the second logs in; the third comes after both. */
  private List<WeakReference<ClassLoader>> runThreeJobs() throws Exception {
    List<Path> jars = List.of(Checkout.JOB_JAR, plugIn);
    try (URLClassLoader first = loader(jars, flinksClasses);
        URLClassLoader second = loader(jars, flinksClasses);
        URLClassLoader third = loader(jars, flinksClasses)) {
      AutoCloseable open = openProducer(first, oauth(PLUGGED, OAuthKafka.SECRET));
      try (open) {
        assertThat(Security.getProvider(PluggedLogin.PROVIDER)).isNotNull();
        assertLogsIn(second);
        assertLogsIn(first);
      }
      assertLogsIn(third);
      return Stream.of(first, second, third).map(WeakReference<ClassLoader>::new).toList();
    }
  }

  private void assertLogsIn(ClassLoader job) throws Exception {
    for (String login : List.of(oauth(STOCK, OAuthKafka.SECRET), SCRAM)) {
      assertThat(check(job, login)).contains("answers, with 1 broker").doesNotContain("ERROR");
    }
  }

  private String check(ClassLoader job, String login) throws Exception {
    return within(
        job,
        () -> {
          Class<?> config = job.loadClass("io.tideline.job.config.FeedConfig");
          Class<?> output = job.loadClass("io.tideline.job.config.FeedOutput");
          Object sink =
              output
                  .getMethod("of", String.class, config)
                  .invoke(null, uri(feed.topic, login), config.getMethod("defaults").invoke(null));
          return job.loadClass("io.tideline.core.destination.Destination")
              .getMethod("check", Collection.class, Duration.class)
              .invoke(output.getMethod("destination").invoke(sink), List.of(), Duration.ofHours(24))
              .toString();
        });
  }

  private AutoCloseable openProducer(ClassLoader job, String login) throws Exception {
    return within(
        job,
        () -> {
          Class<?> file = job.loadClass("io.tideline.core.destination.SinkConfig");
          Class<?> settings = job.loadClass("io.tideline.kafka.config.SinkSettings");
          Class<?> type = job.loadClass("io.tideline.kafka.delivery.WatermarkWriter");
          Object writer =
              type.getConstructor(settings)
                  .newInstance(
                      settings
                          .getMethod("parse", String.class, file)
                          .invoke(null, uri(feed.topic, login), file.getField("EMPTY").get(null)));
          type.getMethod("write", long.class, Set.class, Set.class)
              .invoke(writer, 1L, Set.of(), Set.of());
          return (AutoCloseable) writer;
        });
  }

  /** On a thread of its own, like a task. */
  private static <T> T within(ClassLoader job, Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.setContextClassLoader(job);
    thread.start();
    return task.get();
  }

  private static URLClassLoader loader(List<Path> jars, ClassLoader parent) throws Exception {
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(URL[]::new), parent);
  }

  private static String uri(String topic, String login) {
    return "kafka://%s/%s?protocol=canal-json&enable-tidb-extension=true%s"
        .formatted(kafka.sasl, topic, login);
  }

  private static String oauth(String handler, String secret) {
    return String.join(
        "&properties.",
        "",
        "security.protocol=SASL_PLAINTEXT",
        "sasl.mechanism=OAUTHBEARER",
        "sasl.jaas.config=" + URLEncoder.encode(OAUTH + "OAuthBearerLoginModule required;", UTF_8),
        "sasl.login.callback.handler.class=" + handler,
        "sasl.oauthbearer.token.endpoint.url=" + kafka.tokenUrl,
        "sasl.oauthbearer.client.credentials.client.id=" + OAuthKafka.CLIENT,
        "sasl.oauthbearer.client.credentials.client.secret=" + secret);
  }

  private static String jobOf(Tideline.Result started) throws Exception {
    return started.ok().json().required("job_id").asText();
  }
}
