package io.tideline.core.destination;

import io.tideline.core.Decoding;
import io.tideline.core.RunListener;
import java.io.Serializable;

/**
 * One submission of a feed, as its destination sees it.
 *
 * @param epoch PD's time at the submission. A later job of the feed has a higher one
 * @param listener must hear of each failure that ends the job before Flink does
 */
public record Feed(
    String id, long epoch, Decoding decoding, Upstream upstream, RunListener listener)
    implements Serializable {}
