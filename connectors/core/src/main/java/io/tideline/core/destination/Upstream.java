package io.tideline.core.destination;

import io.tideline.codec.catalog.TableDefinition;
import java.io.Serializable;
import java.util.Collection;

/**
 * What a destination may ask of the TiDB cluster that a feed reads. Each call connects and blocks.
 */
public interface Upstream extends Serializable {
  /** False if PD was away when the job was submitted. */
  boolean wasReachable();

  /** PD's id of the cluster; zero if PD was away. Does not connect. */
  long clusterId();

  /** Whether the cluster had the BDR role {@code primary} at a timestamp. */
  boolean wasBdrPrimary(long ts);

  /** Whether a start without state sends existing rows. Does not connect. */
  boolean loadsAtStart();

  /** Where a start without state begins. */
  long firstPosition();

  /** A timestamp after every commit so far. */
  long now();

  /** A timestamp up to which the destination has everything, and that GC has not passed. */
  long confirmed();

  /** The tables that the feed captures. */
  Collection<TableDefinition> tablesAt(long ts);

  /** Also those without a key, which stay captured if they once had one. */
  Collection<TableDefinition> matchedAt(long ts);

  /** How to go on once the destination has lost rows that a checkpoint counts as written. */
  String resumeAdvice();
}
