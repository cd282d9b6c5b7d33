package io.tideline.simulator.feed;

import java.time.Duration;

/**
 * How the stores run their feeds.
 *
 * @param memoryQuota the bytes that may wait for one stream's reader before it is congested
 */
public record FeedSettings(Duration resolvedTsInterval, boolean offersV2, long memoryQuota) {}
