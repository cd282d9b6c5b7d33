/** TiCDC's canal-json protocol. */
@NullMarked
package io.tideline.formats.canal;

import org.jspecify.annotations.NullMarked;
