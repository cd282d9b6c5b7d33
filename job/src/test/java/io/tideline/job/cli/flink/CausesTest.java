package io.tideline.job.cli.flink;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CausesTest {
  private static final String FLINKS =
      "org.apache.flink.runtime.JobException: Recovery is suppressed\n\tat org.apache.flink.A.b(A.java:1)\n";

  @Test
  void ourSentenceWinsOverTheDetailThatItWraps() {
    assertThat(
            Causes.gist(
                FLINKS
                    + """
                    Caused by: java.io.UncheckedIOException: The schema registry at r cannot be used (HTTP 401). Check it.
                    \tat io.tideline.formats.avro.HttpRegistry.failure(HttpRegistry.java:1)
                    Caused by: java.io.IOException: HTTP 401
                    \tat io.tideline.formats.avro.HttpRegistry.answer(HttpRegistry.java:1)
                    """))
        .isEqualTo("The schema registry at r cannot be used (HTTP 401). Check it.");
  }

  @Test
  void kafkasOwnErrorsNameKafka() {
    assertThat(
            Causes.gist(
                FLINKS
                    + """
                    Caused by: java.io.IOException: Timeout expired after 60000ms.
                    \tat io.tideline.kafka.delivery.FailFastWriter.judged(FailFastWriter.java:1)
                    Caused by: org.apache.kafka.common.errors.TimeoutException: Timeout expired after 60000ms.
                    """))
        .startsWith("A call to Kafka failed (TimeoutException: Timeout expired");
  }

  @Test
  void aDamagedDataFileNamesItsSavepoint() {
    assertThat(
            Causes.gist(
                """
                java.lang.Exception: Exception while creating StreamOperatorStateContext.
                Caused by: org.apache.flink.util.FlinkException: Could not restore keyed state backend for X
                Caused by: java.io.EOFException
                """,
                "s3://b/savepoint-1"))
        .startsWith("The checkpoint or savepoint s3://b/savepoint-1 cannot be read");
  }

  @Test
  void aLackOfMetaspaceIsNamedWhereverItStrikes() {
    assertThat(
            Causes.gist(
                """
                java.lang.OutOfMemoryError: Metaspace. The task executor has to be shutdown...
                \tat io.tideline.source.reader.TidbSourceReader.open(TidbSourceReader.java:1)
                """))
        .startsWith("Flink has run out of metaspace.");
  }

  @Test
  void anythingElseIsGivenAsItIs() {
    assertThat(Causes.gist(FLINKS + "Caused by: java.io.EOFException: early\n"))
        .isEqualTo("EOFException: early");
  }
}
