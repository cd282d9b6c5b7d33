/** A feed's service safe points in PD. Internal. */
@NullMarked
package io.tideline.source.gc;

import org.jspecify.annotations.NullMarked;
