package io.tideline.core;

import java.io.Serializable;

/**
 * The ways on from a failure, in the words of the entry point that started the feed: the job's
 * flags, or the options of SQL and pipelines. Each is a whole sentence unless it says otherwise.
 */
public interface Remedies extends Serializable {
  /** GC has passed the feed's position. */
  String behindGc();

  /** The feed must load every table again. Continues "Once that has ended, ". */
  String startOver();

  /** The change log may have skipped a commit. */
  String readAgain();

  /** A start without state has the id of a feed that still holds GC back. */
  String feedExists();

  /** Two jobs run under one id. */
  String ownFeedId();

  String stateOfAnotherFeed(String feedId);

  /** Tables got rows without row events. Continues "Once the import has ended, ". */
  String sendTablesAnew();

  String leaveTableOut();

  /** Follows the hash of a key: how to see the key itself, in parentheses, or nothing. */
  String showKey();

  /** A row cannot be delivered. */
  String skipTransaction(long startTs);

  /** Errors have gone on for too long. Continues "The feed has made no progress, ". */
  String stuck();
}
