/** Compaction, expiry of snapshots and removal of orphan files. */
@NullMarked
package io.tideline.iceberg.upkeep;

import org.jspecify.annotations.NullMarked;
