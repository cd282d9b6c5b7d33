package io.tideline.clienttests;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tideline.harness.tls.Certificates;
import io.tideline.simulator.ServerTls;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.TlsFiles;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.feed.FeedCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientTlsTest extends ClusterCase {
  private static final String HOST = "127.0.0.1";

  @TempDir Path dir;
  private Certificates ours;
  private Certificates.Pair client;

  @BeforeEach
  void issue() {
    ours = new Certificates(dir.resolve("ours"));
    client = ours.issue("tideline");
    present(ours, client);
    stallLimit = Duration.ofMillis(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"RSA", "EC"})
  void followsAndScansWithAKeyInTheBareForm(String algorithm) throws IOException {
    present(ours, ours.issueWithBareKey("tideline", algorithm));
    serve(ours.issue("server", HOST));
    Recorder feed = followLive();
    long committed = insert(1, 2);

    assertComplete(feed, 2);
    assertThat(assertSnapshot(table, committed)).isEqualTo(2);
  }

  @Test
  void refusesAServerOfAnotherCa() {
    serve(ours.issue("server", HOST));
    Certificates other = new Certificates(dir.resolve("other"));
    present(other, client);
    assertThat(refusal())
        .contains("issued by \"CN=ours CA\", is not trusted by --ca " + other.ca());
  }

  @Test
  void refusesAServerWithAnotherName() {
    serve(ours.issue("server", "pd.example"));
    assertThat(refusal()).contains("certificate is for [pd.example] and is refused for " + HOST);
  }

  @Test
  void dialsAMappedHostAndChecksItsOwnName() {
    serve(ours.issue("server", "pd.invalid", HOST));
    String inner = sim.pdAddresses().replace(HOST, "pd.invalid");
    ClusterAccess outside =
        new ClusterAccess(List.of(inner.split(",", -1)), tls).mapping(Map.of("pd.invalid", HOST));
    try (TikvCluster mapped = new TikvCluster(outside, PATIENCE)) {
      long before = sim.now();
      assertThat(mapped.pd().timestamp()).isGreaterThan(before);
    }
  }

  @Test
  void refusesAnExpiredServer() {
    serve(ours.issueExpired("server", HOST));
    assertThat(refusal()).contains("its certificate is valid only from", "renew it on the server");
  }

  @Test
  void namesTheClientCertificateThatAServerRefuses() {
    serve(ours.issue("server", HOST));
    Certificates.Pair foreign = new Certificates(dir.resolve("other")).issue("tideline");
    present(ours, foreign);
    assertThat(refusal()).contains("signed --cert " + foreign.cert(), "issued by \"CN=other CA\"");

    present(ours, ours.issue("stranger"));
    assertThat(refusal()).contains("UNAUTHENTICATED", "CN=stranger", "cert-allowed-cn");

    tls = new TlsFiles(ours.ca().toString(), null, null);
    assertThat(refusal()).contains("give --cert and --key");
  }

  @Test
  void namesTheFileThatCannotBeUsed() throws IOException {
    Certificates.Pair expired = ours.issueExpired("old");
    present(ours, expired);
    assertThat(refusal()).startsWith("--cert " + expired.cert() + " is valid only from");

    present(ours, new Certificates.Pair(client.cert(), expired.key()));
    assertThat(refusal()).startsWith("--key " + expired.key() + " is not the key of --cert");

    present(ours, new Certificates.Pair(client.key(), client.cert()));
    assertThat(refusal()).startsWith("--cert " + client.key() + " holds no certificate");

    present(ours, new Certificates.Pair(client.cert(), client.cert()));
    assertThat(refusal()).contains("holds no unencrypted private key");

    Files.delete(ours.ca());
    assertThat(refusal()).startsWith("--ca " + ours.ca() + " cannot be read");
  }

  @Test
  void saysWhenOnlyOneSideSpeaksTls() {
    assertThat(refusal()).contains("leave out --ca");

    serve(ours.issue("server", HOST));
    tls = null;
    assertThat(refusal()).contains("if it requires TLS, give --ca");
  }

  @Test
  void namesAStoreWithAWrongCertificateAndGoesOnOnceItIsMended() {
    restart(
        SimulatedCluster.builder()
            .stores(1)
            .pdMembers(1)
            .pdTls(demanding(ours.issue("pd", HOST)))
            .storeTls(demanding(ours.issue("store", "tikv.example"))));
    Recorder feed = follow(table, sim.now());
    insert(1);
    until(
        () -> feed.subscription.holder().matches("region \\d+ on store .*for \\[tikv.example].*"));
    assertThat(feed().counts().errors(FeedCounts.ErrorKind.STORE)).isPositive();

    ours.issue("store", HOST);
    sim.restarts().everyServer();
    assertComplete(feed, 1);
  }

  @Test
  void aRunningFeedFollowsTheWholeClusterToANewCa() {
    serve(ours.issue("server", HOST));
    Recorder feed = followLive();
    awaitResolved(feed, insert(1));

    Certificates renewed = new Certificates(dir.resolve("ours"));
    renewed.issue("server", HOST);
    renewed.issue("tideline");
    insert(2);
    sim.restarts().everyServer();
    insert(3);

    assertComplete(feed, 3);
  }

  @Test
  void aHalfDoneRotationLeavesTheOldPairInUse() throws IOException {
    serve(ours.issue("server", HOST));
    Recorder feed = followLive();
    Files.copy(ours.issue("next").key(), client.key(), REPLACE_EXISTING);

    // New handshakes, until well after the files have been read again.
    long end = System.nanoTime() + Duration.ofMillis(1500).toNanos();
    int rows = 0;
    while (System.nanoTime() - end < 0) {
      sim.restarts().everyServer();
      awaitResolved(feed, insert(++rows));
    }
    assertComplete(feed, rows);
  }

  private void present(Certificates trusted, Certificates.Pair pair) {
    tls = new TlsFiles(trusted.ca().toString(), pair.cert().toString(), pair.key().toString());
  }

  private void serve(Certificates.Pair server) {
    restart(
        SimulatedCluster.builder()
            .stores(1)
            .pdMembers(1)
            .pdTls(demanding(server))
            .storeTls(demanding(server)));
  }

  private ServerTls demanding(Certificates.Pair server) {
    return new ServerTls(ours.ca(), server.cert(), server.key(), "tideline");
  }

  private String refusal() {
    try (TikvCluster impatient = connect(Duration.ofMillis(100))) {
      Throwable refused = catchThrowable(() -> impatient.pd().timestamp());
      assertThat(refused).isExactlyInstanceOf(TikvException.class);
      return refused.getMessage();
    }
  }
}
