/** A client of PD and TiKV. Internal. */
@NullMarked
package io.tideline.tikv;

import org.jspecify.annotations.NullMarked;
