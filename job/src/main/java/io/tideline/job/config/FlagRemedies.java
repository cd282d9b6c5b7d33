package io.tideline.job.config;

import io.tideline.core.Remedies;
import io.tideline.tikv.AccessNames;

/** The ways on, for users of the job and the command line. */
public enum FlagRemedies implements Remedies {
  INSTANCE;

  static final AccessNames ACCESS = new AccessNames("--pd", "--ca", "--cert", "--key");

  @Override
  public String behindGc() {
    return "Start over with --overwrite-checkpoint-ts now --startup initial and rebuild downstream, or accept the gap with --overwrite-checkpoint-ts now alone. A new feed needs a start at or after the safe point.";
  }

  @Override
  public String startOver() {
    return "resume with --overwrite-checkpoint-ts now --startup initial, and rebuild the tables downstream from that.";
  }

  @Override
  public String readAgain() {
    return "Resume with --overwrite-checkpoint-ts below the commit.";
  }

  @Override
  public String feedExists() {
    return "Resume it or restore its last checkpoint, give --overwrite-checkpoint-ts to start elsewhere on purpose, or end it with tideline remove.";
  }

  @Override
  public String ownFeedId() {
    return "Leave this job ended; each feed needs its own --changefeed-id.";
  }

  @Override
  public String stateOfAnotherFeed(String feedId) {
    return "Pass --changefeed-id %s, or start without it.".formatted(feedId);
  }

  @Override
  public String sendTablesAnew() {
    return "resume with --resnapshot for each of its tables, or with a filter that leaves them out.";
  }

  @Override
  public String leaveTableOut() {
    return "To go on without the table, leave it out of the filter rules and resume.";
  }

  @Override
  public String showKey() {
    return " (redact = false shows the key)";
  }

  @Override
  public String skipTransaction(long startTs) {
    return "To go on without any of that transaction's rows, resume with --skip-txn %d."
        .formatted(startTs);
  }

  @Override
  public String stuck() {
    return "which is longer than changefeed-error-stuck-duration. Mend the cause of the earlier errors, then resume it.";
  }
}
