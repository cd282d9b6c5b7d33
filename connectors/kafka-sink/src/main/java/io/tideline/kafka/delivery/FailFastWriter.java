package io.tideline.kafka.delivery;

import io.tideline.core.Failures;
import io.tideline.core.RunListener;
import io.tideline.core.destination.DestinationException;
import io.tideline.kafka.config.ClientSettings;
import io.tideline.kafka.format.Encoder;
import io.tideline.kafka.format.KafkaMessage;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink.PrecommittingStatefulSinkWriter;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Encodes its input for Flink's Kafka writer. An error that retrying cannot mend ends the job. */
final class FailFastWriter<T>
    implements PrecommittingStatefulSinkWriter<T, KafkaWriterState, KafkaCommittable> {
  /** The context of a message that no batch has brought about. */
  private static final Context NO_RECORD =
      new Context() {
        @Override
        public long currentWatermark() {
          return Long.MIN_VALUE;
        }

        @Override
        public @Nullable Long timestamp() {
          return null;
        }
      };

  private final ClientSettings client;
  private final RunListener listener;
  private final Encoder<T> format;
  private final PrecommittingStatefulSinkWriter<KafkaMessage, KafkaWriterState, KafkaCommittable>
      delegate;

  FailFastWriter(
      ClientSettings client,
      RunListener listener,
      Encoder<T> format,
      WriterInitContext context,
      Function<
              WriterInitContext,
              PrecommittingStatefulSinkWriter<KafkaMessage, KafkaWriterState, KafkaCommittable>>
          factory)
      throws IOException {
    this.client = client;
    this.format = format;
    this.listener = listener;
    try {
      delegate = factory.apply(with(new JudgingMailbox(context.getMailboxExecutor()), context));
    } catch (RuntimeException e) {
      throw judged(e);
    }
  }

  @Override
  public void write(T input, Context context) throws IOException {
    try {
      format.encode(input, message -> send(message, context));
    } catch (SendFailure e) {
      throw judged(e.failure);
    }
  }

  @Override
  public void flush(boolean endOfInput) throws IOException, InterruptedException {
    try {
      format.flush(endOfInput, message -> send(message, NO_RECORD));
    } catch (SendFailure e) {
      throw judged(e.failure);
    }
    try {
      delegate.flush(endOfInput);
    } catch (IOException | RuntimeException e) {
      throw judged(e);
    }
  }

  @Override
  public Collection<KafkaCommittable> prepareCommit() throws IOException, InterruptedException {
    return delegate.prepareCommit();
  }

  @Override
  public List<KafkaWriterState> snapshotState(long checkpointId) throws IOException {
    try {
      return delegate.snapshotState(checkpointId);
    } catch (IOException | RuntimeException e) {
      throw judged(e);
    }
  }

  @Override
  public void close() {
    Clients.closeQuietly(delegate);
  }

  private void send(KafkaMessage message, Context context) {
    try {
      delegate.write(message, context);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (IOException | RuntimeException e) {
      throw new SendFailure(e);
    }
  }

  /** Tells the producer's failures from the format's, which are judged already. */
  private static final class SendFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final Exception failure;

    SendFailure(Exception failure) {
      super(failure);
      this.failure = failure;
    }
  }

  /** Throws a failure that is permanent, and returns any other. */
  private IOException judged(Exception failure) {
    DestinationException verdict = KafkaErrors.explain(failure, client);
    if (verdict.isPermanent()) {
      RuntimeException fatal =
          Failures.permanent(verdict.getMessage() + " Then resume the feed.", failure);
      throw listener.noting(fatal);
    }
    return new IOException(failure.getMessage(), failure);
  }

  /** A proxy, so that methods which later versions of Flink add are passed on too. */
  private static WriterInitContext with(MailboxExecutor mailbox, WriterInitContext context) {
    return (WriterInitContext)
        Proxy.newProxyInstance(
            WriterInitContext.class.getClassLoader(),
            new Class<?>[] {WriterInitContext.class},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("getMailboxExecutor")
                    ? mailbox
                    : method.invoke(context, arguments);
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            });
  }

  /** The writer throws the failure of a send from a mail, when no call of ours is running. */
  private final class JudgingMailbox implements MailboxExecutor {
    private final MailboxExecutor mailbox;

    JudgingMailbox(MailboxExecutor mailbox) {
      this.mailbox = mailbox;
    }

    @Override
    public void execute(
        MailOptions options,
        ThrowingRunnable<? extends Exception> mail,
        String format,
        Object... arguments) {
      mailbox.execute(
          options,
          () -> {
            try {
              mail.run();
            } catch (Exception e) {
              throw judged(e);
            }
          },
          format,
          arguments);
    }

    @Override
    public void yield() throws InterruptedException {
      mailbox.yield();
    }

    @Override
    public boolean tryYield() {
      return mailbox.tryYield();
    }

    @Override
    public boolean shouldInterrupt() {
      return mailbox.shouldInterrupt();
    }
  }
}
