/** Turns rows and DDL into bytes, for any destination. Internal. */
@NullMarked
package io.tideline.formats;

import org.jspecify.annotations.NullMarked;
