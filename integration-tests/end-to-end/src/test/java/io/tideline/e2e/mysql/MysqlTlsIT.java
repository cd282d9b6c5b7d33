package io.tideline.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.harness.Loopback;
import io.tideline.harness.mysql.MysqlServer;
import io.tideline.harness.tls.Certificates;
import io.tideline.simulator.tidb.Table;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A target that takes only TLS, from an account that needs a client certificate. */
@Tag("mysql")
@Tag("long")
class MysqlTlsIT extends SimulatedFeedTest {
  @TempDir Path dir;

  @Test
  void bothSidesAreChecked() throws Exception {
    Certificates ours = new Certificates(dir.resolve("ours"));
    Certificates theirs = new Certificates(dir.resolve("theirs"));
    Certificates.Pair own = ours.issue("server", Loopback.HOST);
    Certificates.Pair client = ours.issue("client");
    Table table = createTable("t");
    insert(table, 0, 3).commit();
    try (TargetServer target =
        new TargetServer(
            MysqlServer.program().toString(),
            "--ssl-ca=" + ours.ca(),
            "--ssl-cert=" + own.cert(),
            "--ssl-key=" + own.key())) {
      target.run(
          "CREATE USER secure IDENTIFIED BY 's3cret' REQUIRE X509", "GRANT ALL ON *.* TO secure");
      String plain = "mysql://secure:s3cret@" + target.address() + "/?";
      String trusting = plain + "ssl-ca=" + ours.ca();

      for (String algorithm : List.of("RSA", "EC")) {
        CheckRun.of(cluster, trusting + with(ours.issueWithBareKey(algorithm, algorithm)))
            .assertPassed();
      }
      assertRefused(plain, "error 1045");
      assertRefused(trusting, "error 1045");
      assertRefused(trusting + with(theirs.issue("stranger")), "Check the");
      assertRefused(trusting + with(ours.issueExpired("expired")), "TLS settings");
      assertRefused(plain + "ssl-ca=" + theirs.ca() + with(client), "TLS settings");
      assertRefused(plain + with(client), "TLS settings");
      assertRefused(target.sinkUri().replace("mysql:", "mysql+ssl:"), "TLS settings");
      assertRefused(trusting.replace(Loopback.HOST, "localhost") + with(client), "localhost");
      assertRefused(
          plain + "ssl-ca=" + dir.resolve("missing.pem"), "ssl-ca " + dir.resolve("missing.pem"));
      assertRefused(plain + "ssl-ca=" + client.key(), "ssl-ca " + client.key());
      assertRefused(
          trusting + with(new Certificates.Pair(client.key(), client.cert())),
          "must be a certificate and its unencrypted key");

      feed.sinkUri(trusting + with(client)).from(cluster.now()).flags("--startup=initial").start(1);
      insert(table, 3, 5).commit();
      target.awaitConfirmed(feed, cluster.now());
      feed.close();
      assertThat(target.strings("SELECT id FROM shop.t ORDER BY id"))
          .containsExactly("0", "1", "2", "3", "4");
    }
  }

  private void assertRefused(String uri, String words) throws InterruptedException {
    CheckRun check = CheckRun.of(cluster, uri);

    assertThat(check.findings("error"))
        .as(check.output())
        .singleElement()
        .asString()
        .contains(words);
    assertThat(check.output()).doesNotContain("s3cret", "PRIVATE KEY");
  }

  private static String with(Certificates.Pair pair) {
    return "&ssl-cert=" + pair.cert() + "&ssl-key=" + pair.key();
  }
}
