/** A store's change feed: streams, subscriptions, incremental scans and resolved ts. */
@NullMarked
package io.tideline.simulator.feed;

import org.jspecify.annotations.NullMarked;
