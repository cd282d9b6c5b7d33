/** Reads the tables back for {@code tideline verify}. */
@NullMarked
package io.tideline.iceberg.verify;

import org.jspecify.annotations.NullMarked;
