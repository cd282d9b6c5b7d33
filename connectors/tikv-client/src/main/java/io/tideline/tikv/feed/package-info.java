/**
 * TiKV's change feed, turned into committed rows and a resolved ts per key range. Internal.
 *
 * <p>All state here belongs to the feed's one event thread, unless a comment says otherwise.
 */
@NullMarked
package io.tideline.tikv.feed;

import org.jspecify.annotations.NullMarked;
