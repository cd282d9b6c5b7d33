package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.Messages.SchemaResolved;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.junit.jupiter.api.Test;

class ReadersTest {
  private final List<Object> sent = new ArrayList<>();
  private final Readers readers = new Readers(contextOfOneReader());

  @Test
  void nothingIsSentAfterACheckpointUntilAReaderHasOutlivedIt() {
    readers.holdAt(5);
    readers.sendToAll(new SchemaResolved(1));
    readers.release(4);
    assertThat(sent).isEmpty();

    readers.release(5);
    readers.sendToAll(new SchemaResolved(2));
    assertThat(sent).containsExactly(new SchemaResolved(1), new SchemaResolved(2));
  }

  @Test
  void whatWaitsGoesAheadOfTheNextCheckpointButNotToRestartedReaders() {
    readers.holdAt(5);
    readers.sendToAll(new SchemaResolved(1));
    readers.holdAt(6);
    readers.sendToAll(new SchemaResolved(2));
    readers.reset();
    readers.release(6);

    assertThat(sent).containsExactly(new SchemaResolved(1));
  }

  @SuppressWarnings("unchecked")
  private SplitEnumeratorContext<FeedSplit> contextOfOneReader() {
    return (SplitEnumeratorContext<FeedSplit>)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SplitEnumeratorContext.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "currentParallelism" -> 1;
                  case "registeredReaders" -> Map.of(0, new ReaderInfo(0, "host"));
                  case "sendEventToSourceReader" -> sent.add(arguments[1]);
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }
}
