/** TiCDC's paths and schema files. */
@NullMarked
package io.tideline.storage.layout;

import org.jspecify.annotations.NullMarked;
