package io.tideline.source.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.TableSplit;
import io.tideline.source.transport.Messages.SchemaResolved;
import io.tideline.source.transport.Transport.Failing;
import io.tideline.source.transport.Transport.StillReading;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.junit.jupiter.api.Test;

class TransportTest {
  private final List<SourceEvent> toReader = new ArrayList<>();
  private final List<SourceEvent> toEnumerator = new ArrayList<>();
  private final Transport.ToReaders enumerator =
      new Transport.ToReaders(context(SplitEnumeratorContext.class));
  private final Transport.ToEnumerator reader =
      new Transport.ToEnumerator(context(SourceReaderContext.class));

  @Test
  void nothingIsSentAfterACheckpointUntilAReaderHasOutlivedIt() {
    enumerator.onCheckpoint(5);
    enumerator.send(0, new SchemaResolved(1));
    enumerator.onEvent(0, new StillReading(4));
    assertThat(toReader).isEmpty();

    enumerator.onEvent(0, new StillReading(5));
    enumerator.send(0, new SchemaResolved(2));
    assertThat(toReader).containsExactly(new SchemaResolved(1), new SchemaResolved(2));
  }

  @Test
  void whatWaitsGoesAheadOfTheNextCheckpointButNotToRestartedReaders() {
    enumerator.onCheckpoint(5);
    enumerator.send(0, new SchemaResolved(1));
    enumerator.onCheckpoint(6);
    enumerator.send(0, new SchemaResolved(2));
    enumerator.onRegistration(0);
    enumerator.onEvent(0, new Transport.HandedOver());
    enumerator.onEvent(0, new StillReading(6));

    assertThat(toReader).containsExactly(new SchemaResolved(1));
  }

  @Test
  void aReaderShowsItselfOnlyWhenItIsPolledAfterACheckpoint() {
    reader.onPoll();
    reader.onCheckpoint(5);
    assertThat(toEnumerator).isEmpty();

    reader.onPoll();
    reader.onPoll();
    assertThat(toEnumerator).containsExactly(new StillReading(5));
  }

  @Test
  void aReaderFailsOnlyAfterItsLastEventAndNoCheckpointPassesUntilItIsBack() {
    assertThat(reader.askToFail()).isFalse();
    assertThat(reader.askToFail()).isFalse();
    assertThat(toEnumerator).containsExactly(new Failing());

    enumerator.onEvent(0, new Failing());
    enumerator.send(0, new SchemaResolved(1));
    toReader.forEach(reader::onEvent);
    assertThat(reader.askToFail()).isTrue();
    assertThatThrownBy(() -> enumerator.onCheckpoint(5)).hasMessageContaining("about to fail");

    enumerator.onRegistration(0);
    enumerator.onEvent(0, new Transport.HandedOver());
    enumerator.send(0, new SchemaResolved(2));
    enumerator.onCheckpoint(6);
    assertThat(toReader).containsExactly(new Failing(), new SchemaResolved(2));
  }

  @Test
  void noCheckpointPassesWhileRestoredSplitsAreOnTheirWay() {
    FeedSplit split = TableSplit.fresh("`shop`.`orders`");
    enumerator.onRegistration(0);
    reader.handOver(List.of(split));
    assertThat(toEnumerator)
        .containsExactly(new Messages.Restored(split), new Transport.HandedOver());

    enumerator.onEvent(0, toEnumerator.get(0));
    assertThat(enumerator.allRegistered()).isFalse();
    assertThatThrownBy(() -> enumerator.onCheckpoint(5)).hasMessageContaining("still starting");

    enumerator.onEvent(0, toEnumerator.get(1));
    assertThat(enumerator.allRegistered()).isTrue();
    enumerator.onCheckpoint(6);
  }

  /** Either of Flink's contexts, in a job with one reader. */
  private <T> T context(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "currentParallelism" -> 1;
                  case "registeredReaders" -> Map.of(0, new ReaderInfo(0, "host"));
                  case "sendEventToSourceReader" -> toReader.add((SourceEvent) arguments[1]);
                  case "sendSourceEventToCoordinator" ->
                      toEnumerator.add((SourceEvent) arguments[0]);
                  default -> throw new UnsupportedOperationException(method.getName());
                }));
  }
}
