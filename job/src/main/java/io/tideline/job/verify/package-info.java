/** Compares TiDB's tables with a destination's copy of them. */
@NullMarked
package io.tideline.job.verify;

import org.jspecify.annotations.NullMarked;
