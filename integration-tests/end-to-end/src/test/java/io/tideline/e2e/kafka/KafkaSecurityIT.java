package io.tideline.e2e.kafka;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tideline.core.destination.Finding;
import io.tideline.core.settings.BadInputException;
import io.tideline.harness.kafka.SecureKafka;
import io.tideline.harness.tls.Certificates;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.simulator.tidb.Table;
import java.io.StringWriter;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.RestOptions;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real handshakes with a broker that enforces ACLs. */
class KafkaSecurityIT extends SinkTest {
  private static final String CANAL = "?protocol=canal-json&enable-tidb-extension=true&";
  private static final String PLAIN_PASSWORD = "hunter2-plain";

  /** With all that JAAS and URIs treat specially. */
  private static final String PASSWORD = "hunter2 \"q\" \\n;&=+%'";

  @TempDir static Path shared;
  private static Certificates authority;
  private static SecureKafka kafka;

  @BeforeAll
  static void startBroker() throws Exception {
    authority = new Certificates(shared.resolve("first"));
    kafka = new SecureKafka(shared, authority, PLAIN_PASSWORD);
  }

  @AfterAll
  static void stopBroker() {
    kafka.close();
  }

  @Override
  String brokers() {
    return kafka.broker.bootstrapServers();
  }

  @Test
  void onlyTheRightCertificatesGetIn() throws Exception {
    Certificates stranger = new Certificates(dir.resolve("stranger"));
    Certificates.Pair good = authority.issue("client");
    Path folder = Files.createDirectory(dir.resolve("good"));
    good =
        new Certificates.Pair(
            Files.copy(good.cert(), folder.resolve("cert")),
            Files.copy(good.key(), folder.resolve("key")));
    String ca = "ca=" + authority.ca();

    assertThat(errors(mutual(ca + identity(good)))).isEmpty();
    for (String algorithm : List.of("RSA", "EC")) {
      assertThat(errors(mutual(ca + identity(authority.issueWithBareKey("client", algorithm)))))
          .isEmpty();
    }
    assertThat(errors(mutual("insecure-skip-verify=true&ca=" + stranger.ca() + identity(good))))
        .isEmpty();
    assertThat(errors(mutual("ca=" + stranger.ca() + identity(good))))
        .contains("TLS handshake", "certification path");
    assertThat(errors(mutual(ca + identity(good)).replace("127.0.0.1", "localhost")))
        .contains("TLS handshake", "localhost");
    // TLS 1.3 tells a client of its refusal only after the handshake, in a race with the close.
    String refusedClient = "&dial-timeout=1s&properties.ssl.enabled.protocols=TLSv1.2";
    for (String identity :
        List.of("", identity(stranger.issue("client")), identity(authority.issueExpired("old")))) {
      assertThat(errors(mutual(ca + identity + refusedClient)))
          .containsAnyOf("TLS handshake", "cannot be reached");
    }
    assertThat(
            errors(
                mutual(
                    ca
                        + identity(
                            new Certificates.Pair(good.cert(), authority.issue("other").key())))))
        .contains("is not the key of the certificate");
    assertThat(errors(mutual("ca=" + good.key()))).contains("holds no certificate");
    assertThat(errors(mutual("ca=" + dir.resolve("none")))).contains("cannot be read here");
    try (Admin admin = admin()) {
      assertThat(admin.listTopics().names().get()).doesNotContain(id);
    }
  }

  @Test
  void onlyTheRightPasswordsGetIn() throws Exception {
    grant(AclOperation.WRITE);
    assertThat(errors(sasl("PLAIN", SecureKafka.PLAIN_USER, PLAIN_PASSWORD))).isEmpty();
    assertThat(errors(sasl("plain", SecureKafka.PLAIN_USER, "hunter2")))
        .contains("refused the credentials")
        .doesNotContain("hunter2");
    for (ScramMechanism mechanism :
        List.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)) {
      setPassword(mechanism, PASSWORD);
      String wrong = sasl(mechanism.mechanismName(), id, PASSWORD + "x");
      assertThat(errors(wrong)).contains("refused the credentials").doesNotContain("hunter2");
      assertThatThrownBy(() -> submit(wrong, ""))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("refused the credentials");
    }
  }

  @Test
  void theDocumentedAclsSufficeAndARotatedPasswordIsPickedUpAndNeverShown() throws Exception {
    Table orders = notes("shop", "orders");
    grant(AclOperation.WRITE, AclOperation.CREATE, AclOperation.DESCRIBE_CONFIGS);
    setPassword(ScramMechanism.SCRAM_SHA_512, PASSWORD);
    Path file = Files.writeString(dir.resolve("password"), PASSWORD + "\n");
    String config =
        "[sink.kafka-config]\nsasl-mechanism = 'scram-sha-512'\nsasl-user = '$ID'\nsasl-password = '${file:%s}'\nca = '%s'\nproperties.linger.ms = 7"
            .formatted(file, authority.ca());
    StringWriter log = new StringWriter();

    AutoCloseable capture = captureLog(log);
    try (capture) {
      submit("kafka://" + kafka.sasl + "/" + id + CANAL, config);
      cluster.begin().insert(orders, 1, "before").commit();
      assertDelivered();

      setPassword(ScramMechanism.SCRAM_SHA_512, "hunter2-next");
      stack.replaceTaskManager();
      stack.rest.await(
          job,
          "a refused login",
          () -> stack.rest.exceptionHistory(job).contains("Authentication failed"));
      Files.writeString(file, "hunter2-next");
      cluster.begin().insert(orders, 2, "after").commit();
      assertDelivered();
    }

    assertThat(warnings).noneMatch(warning -> warning.contains("literal"));
    assertThat(log.toString().contains("linger.ms = 7")).as("Kafka's settings are logged").isTrue();
    assertThat(log.toString().lines().filter(line -> line.contains("hunter2"))).isEmpty();
    for (String page : List.of("", "/config", "/plan", "/exceptions", "/jobmanager/config")) {
      URI address =
          URI.create(
              "http://%s:%d/jobs/%s%s"
                  .formatted(
                      flink.get(RestOptions.ADDRESS), flink.get(RestOptions.PORT), job, page));
      assertThat(JSON.readTree(address.toURL()).toString()).doesNotContain("hunter2");
    }
  }

  @Test
  void aMissingAclEndsTheJobAtOnce() throws Exception {
    grant(AclOperation.CREATE, AclOperation.DESCRIBE);
    setPassword(ScramMechanism.SCRAM_SHA_256, PASSWORD);
    cluster.begin().insert(notes("shop", "orders"), 1, "a").commit();
    String uri = sasl("scram-sha-256", id, PASSWORD);

    submit(uri, "");

    assertThat(awaitFailureAtOnce()).contains("Grant the ACLs").doesNotContain("hunter2");
    assertThat(warnings).anyMatch(warning -> warning.contains("sasl-password is a literal secret"));
    assertThat(errors(uri)).contains("Grant Write");
  }

  @Test
  void rotatedCertificatesArePickedUpAndARestoreWaitsOutAnOutage() throws Exception {
    Table orders = notes("shop", "orders");
    Certificates.Pair files =
        new Certificates.Pair(dir.resolve("cert.pem"), dir.resolve("key.pem"));
    install(files);
    String uri = mutual("dial-timeout=2s&ca=" + dir.resolve("ca.pem") + identity(files));
    submit(uri, "");
    cluster.begin().insert(orders, 1, "first authority").commit();
    assertDelivered();
    String savepoint = stack.rest.stopWithSavepoint(job, dir);

    // The restored job's clients are made with the first authority's files, and outlive them.
    kafka.broker.stop();
    try {
      restoreFrom(savepoint);
      submit(uri, "");
      stack.rest.awaitState(job, "RUNNING");
      assertThat(warnings)
          .anyMatch(
              warning -> warning.contains("cannot be reached") && warning.contains("keep trying"));
      await()
          .until(
              () ->
                  Thread.getAllStackTraces().keySet().stream()
                          .filter(
                              thread ->
                                  thread.getName().startsWith("kafka-producer-network-thread"))
                          .count()
                      >= 2);
      authority = new Certificates(shared.resolve("second"));
      install(files);
      kafka.switchTo(authority);
    } finally {
      kafka.broker.restart();
    }
    cluster.begin().insert(orders, 2, "second authority").commit();

    assertDelivered();
    assertThat(stack.rest.restarts(job)).as(stack.rest.exceptionHistory(job)).isZero();
  }

  private void install(Certificates.Pair files) throws Exception {
    Certificates.Pair issued = authority.issue("client");
    Files.copy(authority.ca(), dir.resolve("ca.pem"), REPLACE_EXISTING);
    Files.copy(issued.cert(), files.cert(), REPLACE_EXISTING);
    Files.copy(issued.key(), files.key(), REPLACE_EXISTING);
  }

  private String mutual(String parameters) {
    return "kafka://" + kafka.mutualTls + "/" + id + CANAL + parameters;
  }

  private String sasl(String mechanism, String user, String password) {
    return "kafka://%s/%s%sca=%s&sasl-mechanism=%s&sasl-user=%s&sasl-password=%s"
        .formatted(
            kafka.sasl,
            id,
            CANAL,
            authority.ca(),
            mechanism,
            user,
            URLEncoder.encode(password, StandardCharsets.UTF_8));
  }

  private static String identity(Certificates.Pair pair) {
    return "&cert=" + pair.cert() + "&key=" + pair.key();
  }

  private static String errors(String uri) throws InterruptedException {
    return String.join(
        "\n",
        FeedOutput.of(uri, FeedConfig.defaults())
            .destination()
            .check(List.of(), Duration.ofHours(24))
            .findings()
            .stream()
            .filter(finding -> finding.level() == Finding.Level.ERROR)
            .map(Finding::text)
            .toList());
  }

  /** Returns once the broker takes it. */
  private void setPassword(ScramMechanism mechanism, String password) throws Exception {
    try (Admin admin = admin()) {
      admin
          .alterUserScramCredentials(
              List.of(
                  new UserScramCredentialUpsertion(
                      id, new ScramCredentialInfo(mechanism, 4096), password)))
          .all()
          .get();
    }
    await().until(() -> errors(sasl(mechanism.mechanismName(), id, password)).isEmpty());
  }

  /** Write on the feed's transactional ids, and these on its topics. */
  private void grant(AclOperation... onTopics) throws Exception {
    List<AclBinding> acls =
        new ArrayList<>(
            List.of(
                acl(ResourceType.TRANSACTIONAL_ID, "tideline-" + id + ".", AclOperation.WRITE)));
    for (AclOperation operation : onTopics) {
      acls.add(acl(ResourceType.TOPIC, id, operation));
    }
    try (Admin admin = admin()) {
      admin.createAcls(acls).all().get();
      await()
          .until(() -> admin.describeAcls(AclBindingFilter.ANY).values().get().containsAll(acls));
    }
  }

  private AclBinding acl(ResourceType type, String prefix, AclOperation operation) {
    return new AclBinding(
        new ResourcePattern(type, prefix, PatternType.PREFIXED),
        new AccessControlEntry("User:" + id, "*", operation, AclPermissionType.ALLOW));
  }
}
