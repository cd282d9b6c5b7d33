/** The raw keys of rows and of the catalog. */
@NullMarked
package io.tideline.codec.key;

import org.jspecify.annotations.NullMarked;
