/** Whole files under a prefix, on a disk or one of Flink's file systems. */
@NullMarked
package io.tideline.storage.store;

import org.jspecify.annotations.NullMarked;
