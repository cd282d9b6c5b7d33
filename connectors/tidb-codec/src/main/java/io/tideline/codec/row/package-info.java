/** Stored rows as typed views of their bytes. */
@NullMarked
package io.tideline.codec.row;

import org.jspecify.annotations.NullMarked;
