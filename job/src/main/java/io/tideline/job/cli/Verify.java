package io.tideline.job.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import io.tideline.codec.CodecException;
import io.tideline.core.destination.Copy;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.core.settings.CredentialException;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.cli.terminal.Terminal;
import io.tideline.job.config.Flag;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.job.verify.TableResult;
import io.tideline.job.verify.Verification;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** {@code verify}. */
final class Verify {
  private static final int READERS = 4;
  private static final int MOST_READERS = 256;
  private static final long CLEAN_UP_SECONDS = 10;

  private Verify() {}

  static void run(Invocation invocation) throws IOException, InterruptedException {
    ParsedFlags given = invocation.given;
    String id = JobArguments.feedId(given);
    int readers = given.has(Flag.THREADS) ? count(given.required(Flag.THREADS)) : READERS;
    FeedRecord record =
        given.has(Flag.PD) && given.has(Flag.SINK_URI)
            ? invocation.recordIfAny(id)
            : invocation.record(id);
    TikvCluster cluster = Objects.requireNonNull(invocation.clusterIfAny(record));
    ParsedFlags stored = record == null ? given : record.settings().asGiven();
    SettingsEditor.requireIfMasked(Flag.SINK_URI, stored.required(Flag.SINK_URI), given);
    Copy.Request request =
        new Copy.Request(
            id,
            readers,
            invocation.waiter.timeout(),
            cluster.pd()::timestamp,
            invocation.terminal::progress,
            () -> {
              FeedStatus status = Observer.of(invocation, id);
              return new Copy.Checkpoint(status.checkpointTs(), status.state().isActive());
            });
    Verification.Result result =
        compare(new Verification(cluster, DestinationChores.outputOf(given, stored), request));
    if (given.has(Flag.JSON)) {
      invocation.terminal.json(
          new TreeMap<>(
              Map.of(
                  "id",
                  id,
                  "ts",
                  result.ts(),
                  "equal",
                  result.isEqual(),
                  "tables",
                  result.tables())));
    } else {
      print(invocation.terminal, result);
    }
    if (!result.isEqual()) {
      int repaired = given.has(Flag.REPAIR) ? Backfill.repair(invocation, result.tables()) : 0;
      throw Exit.FAILED.because(
          "The copy is not shown to be equal. "
              + (repaired > 0
                  ? "The feed was asked to repair %d table(s). Verify again once tideline query shows no load."
                      .formatted(repaired)
                  : given.has(Flag.REPAIR)
                      ? "Sending rows again would mend none of that."
                      : "To have the feed send again what differs, add --repair."));
    }
  }

  /** No failure here exits with 1, which says that the copy differs. */
  private static Verification.Result compare(Verification verification) {
    CountDownLatch ended = new CountDownLatch(1);
    Thread caller = Thread.currentThread();
    // On Ctrl-C the JVM waits until the feed's tables and TiDB's GC are let go.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  if (ended.getCount() > 0) {
                    caller.interrupt();
                    boolean unused =
                        Uninterruptibles.awaitUninterruptibly(
                            ended, CLEAN_UP_SECONDS, TimeUnit.SECONDS);
                  }
                }));
    try {
      return verification.run();
    } catch (DestinationException e) {
      throw (e.isPermanent() ? Exit.REFUSED : Exit.UNREACHABLE)
          .because(String.valueOf(e.getMessage()));
    } catch (TimeoutException e) {
      throw Exit.TIMED_OUT.because(String.valueOf(e.getMessage()));
    } catch (InterruptedException e) {
      throw Exit.TIMED_OUT.because("The comparison was interrupted. The feed goes on.");
    } catch (CredentialException e) {
      throw Exit.BAD_INPUT.because(String.valueOf(e.getMessage()));
    } catch (CodecException | UnfitTableException | TikvException.Permanent e) {
      throw Exit.REFUSED.because("The tables cannot be compared: " + e.getMessage());
    } finally {
      ended.countDown();
    }
  }

  private static int count(String text) {
    if (!text.matches("[1-9]\\d{0,2}") || Integer.parseInt(text) > MOST_READERS) {
      throw Exit.BAD_INPUT.because(
          "--threads must be a whole number from 1 to %d.".formatted(MOST_READERS));
    }
    return Integer.parseInt(text);
  }

  private static void print(Terminal terminal, Verification.Result result) {
    for (TableResult table : result.tables()) {
      if (table.problem() != null) {
        terminal.say(
            "%s: %s. %s"
                .formatted(
                    table.table(),
                    table.verdict().name().toLowerCase(Locale.ROOT),
                    table.problem()));
      } else if (table.verdict() == TableResult.Verdict.DIFFERENT) {
        terminal.say(
            "%s: different. TiDB has %d rows, and the target %d."
                .formatted(table.table(), table.rows(), table.targetRows()));
        for (TableResult.Range range : table.differences()) {
          String keys =
              range.from().equals(range.to())
                  ? "(%s)".formatted(range.from())
                  : "from (%s) to (%s)".formatted(range.from(), range.to());
          terminal.say(
              "  %d %s, with %s %s"
                  .formatted(
                      range.rows(), range.kind(), table.key().isEmpty() ? "values" : "key", keys));
        }
        if (!table.complete()) {
          terminal.say("  These are a sample: more rows differ.");
        }
      }
    }
    List<TableResult> equal =
        result.tables().stream()
            .filter(table -> table.verdict() == TableResult.Verdict.EQUAL)
            .toList();
    terminal.say(
        "%d of %d table(s) are equal at %s, with %d rows."
            .formatted(
                equal.size(),
                result.tables().size(),
                Tso.describe(result.ts()),
                equal.stream().mapToLong(TableResult::rows).sum()));
  }
}
