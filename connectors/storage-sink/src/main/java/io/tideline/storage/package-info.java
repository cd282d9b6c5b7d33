/** Files in TiCDC's layout as a destination. */
@NullMarked
package io.tideline.storage;

import org.jspecify.annotations.NullMarked;
