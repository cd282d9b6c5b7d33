/** TiCDC's CSV lines. */
@NullMarked
package io.tideline.formats.csv;

import org.jspecify.annotations.NullMarked;
