/** The Iceberg destination's operators. */
@NullMarked
package io.tideline.iceberg.write;

import org.jspecify.annotations.NullMarked;
