package io.tideline.tikv.feed;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static io.tideline.tikv.feed.Rows.INITIALIZED;
import static io.tideline.tikv.feed.Rows.commit;
import static io.tideline.tikv.feed.Rows.committed;
import static io.tideline.tikv.feed.Rows.prewrite;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.protobuf.ByteString;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import io.tideline.proto.Errorpb;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.cluster.TikvCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Exact sequences of messages, among them some that a healthy cluster never sends. */
class ChangeLogClientTest implements FeedListener {
  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
  private ScriptedCluster tikv;
  private TikvCluster cluster;
  private ChangeLogClient feed;
  private ChangeDataRequest first;

  @BeforeEach
  void subscribe() throws Exception {
    tikv = new ScriptedCluster();
    cluster = new TikvCluster(List.of(tikv.address()), Duration.ofSeconds(30));
    feed =
        new ChangeLogClient(cluster, Duration.ofHours(1), failure -> heard.add(failure.toString()));
    feed.subscribe(new KeyRange(copyFromUtf8("b"), copyFromUtf8("y")), 100, this);
    first = tikv.nextRequest();
  }

  @AfterEach
  void close() {
    feed.close();
    cluster.close();
    tikv.close();
  }

  @Override
  public void onWrites(List<CommittedWrite> writes) {
    writes.forEach(write -> heard.add(Rows.describe(write)));
  }

  @Override
  public void onResolved(long ts) {
    heard.add("resolved " + ts);
  }

  @Test
  void registersWithEncodedBounds() {
    assertThat(first.getStartKey()).isEqualTo(ByteString.fromHex("6200000000000000f8"));
    assertThat(first.getEndKey()).isEqualTo(ByteString.fromHex("7900000000000000f8"));
    assertThat(first.getCheckpointTs()).isEqualTo(100);
    assertThat(first.getHeader().getClusterId()).isEqualTo(tikv.clusterId);
  }

  @Test
  void aLateCommitToTheCatalogPointsToARestore() throws Exception {
    feed.subscribe(new KeyRange(copyFromUtf8("m"), copyFromUtf8("n")), 100, this);
    ChangeDataRequest catalog = tikv.nextRequest();
    tikv.send(catalog, Rows.INITIALIZED);
    tikv.resolve(catalog, 200);
    assertThat(heard.poll(30, TimeUnit.SECONDS)).isEqualTo("resolved 200");

    tikv.send(catalog, Rows.committed("mDB", 150, "late"));

    assertThat(heard.poll(30, TimeUnit.SECONDS))
        .contains("LateCommitException", "br restore point");
  }

  @Test
  void refusesAnUnboundedRange() {
    KeyRange unbounded = new KeyRange(copyFromUtf8("b"), ByteString.EMPTY);
    assertThatIllegalArgumentException().isThrownBy(() -> feed.subscribe(unbounded, 100, this));
  }

  @Test
  void ignoresAResolvedTsThatOvertakesTheScanOrGoesBack() throws Exception {
    tikv.resolve(first, 300);
    tikv.send(first, committed("c", 150, "v"), INITIALIZED);
    for (long ts : new long[] {0, 90, 200, 160, 200, 210}) {
      tikv.resolve(first, ts);
    }
    expect("c@150 none>v", "resolved 200", "resolved 210");
  }

  @Test
  void dropsRowsOutsideTheRangeOrUpToTheStartTs() throws Exception {
    tikv.send(first, INITIALIZED, committed("a", 150, "v"), committed("y", 150, "v"));
    tikv.send(first, prewrite("c", 90, "", "v"), commit("c", 90, 100), commit("d", 90, 100));
    tikv.send(first, committed("b", 101, "v"));
    expect("b@101 none>v");
  }

  @Test
  void aCommitWithoutItsPrewriteIsReadAgainFromTheResolvedTs() throws Exception {
    tikv.send(first, INITIALIZED);
    tikv.resolve(first, 200);
    tikv.send(first, commit("c", 210, 220));
    tikv.resolve(first, 300);

    assertThat(tikv.nextRequest().hasDeregister()).isTrue();
    ChangeDataRequest second = tikv.nextRequest();
    assertThat(second.getCheckpointTs()).isEqualTo(200);
    // The echo of the deregistration must not hit the successor.
    tikv.fail(
        first,
        Cdcpb.Error.newBuilder().setRegionNotFound(Errorpb.RegionNotFound.getDefaultInstance()));
    tikv.send(second, committed("c", 220, "v"), INITIALIZED);
    tikv.resolve(second, 310);
    expect("resolved 200", "c@220 none>v", "resolved 310");
  }

  @Test
  void aScanThatWasCutShortIsRepeatedFromTheStart() throws Exception {
    tikv.send(first, committed("c", 150, "v"));
    tikv.resolve(first, 300);
    tikv.endStream();
    assertThat(tikv.nextRequest().getCheckpointTs()).isEqualTo(100);
  }

  @Test
  void aCommitAtTheResolvedTsEndsTheFeed() throws Exception {
    tikv.send(first, INITIALIZED);
    tikv.resolve(first, 200);
    tikv.send(first, committed("c", 200, "secret"));
    expect("resolved 200");
    assertThat(next())
        .contains("LateCommitException", "may be missing downstream")
        .doesNotContain("secret");
  }

  @Test
  void aDuplicateRequestEndsTheFeed() throws Exception {
    tikv.fail(
        first,
        Cdcpb.Error.newBuilder().setDuplicateRequest(Cdcpb.DuplicateRequest.getDefaultInstance()));
    assertThat(next()).contains("region 7 was subscribed twice");
  }

  @Test
  void anotherClusterAtTheSameAddressEndsTheFeed() throws Exception {
    tikv.clusterId = 43;
    tikv.endStream();
    assertThat(next()).contains("Permanent", "cluster 43, not to 42");
  }

  private void expect(String... events) throws InterruptedException {
    for (String event : events) {
      assertThat(next()).isEqualTo(event);
    }
  }

  private String next() throws InterruptedException {
    return heard.poll(30, TimeUnit.SECONDS);
  }
}
