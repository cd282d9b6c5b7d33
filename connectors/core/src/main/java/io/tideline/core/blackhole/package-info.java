/** The destination that discards everything. Internal. */
@NullMarked
package io.tideline.core.blackhole;

import org.jspecify.annotations.NullMarked;
