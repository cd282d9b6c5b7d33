/** TiDB's byte formats, in the writing direction. */
@NullMarked
package io.tideline.simulator.encoding;

import org.jspecify.annotations.NullMarked;
