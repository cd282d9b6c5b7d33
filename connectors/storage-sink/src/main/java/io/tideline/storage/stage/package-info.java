/** Writes rows to staged files, which no loader sees. */
@NullMarked
package io.tideline.storage.stage;

import org.jspecify.annotations.NullMarked;
