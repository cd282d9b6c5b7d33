/** TiCDC's open protocol. Internal. */
@NullMarked
package io.tideline.formats.open;

import org.jspecify.annotations.NullMarked;
