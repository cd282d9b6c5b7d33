package io.tideline.source.decoded;

import io.tideline.core.Remedies;
import io.tideline.tikv.AccessNames;

/** The ways on, for users of SQL, the DataStream API and pipelines. */
public enum OptionRemedies implements Remedies {
  INSTANCE;

  static final AccessNames ACCESS = new AccessNames("pd-addresses", "ca", "cert", "key");

  private static final String ANEW =
      "start the job without its state, under a new feed-id if it has one";

  @Override
  public String behindGc() {
    return "To load the tables again, " + startOver();
  }

  @Override
  public String startOver() {
    return ANEW + ", and rebuild the tables downstream from that.";
  }

  @Override
  public String readAgain() {
    return behindGc();
  }

  @Override
  public String feedExists() {
    return "Restore its last checkpoint or savepoint, or set another feed-id.";
  }

  @Override
  public String ownFeedId() {
    return "Leave this job ended; each source needs its own feed-id.";
  }

  @Override
  public String stateOfAnotherFeed(String feedId) {
    return "Set the option feed-id to that, or start without the state.";
  }

  @Override
  public String sendTablesAnew() {
    return startOver();
  }

  @Override
  public String leaveTableOut() {
    return "To go on without the table, stop reading it in this job.";
  }

  @Override
  public String showKey() {
    return "";
  }

  @Override
  public String skipTransaction(long startTs) {
    return "Mend the row in TiDB, then " + ANEW + ".";
  }

  @Override
  public String stuck() {
    return "and has given up. Mend the cause of the earlier errors, then restore its last checkpoint.";
  }
}
