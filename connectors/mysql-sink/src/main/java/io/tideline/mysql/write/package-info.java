/** The operator that writes to the target. */
@NullMarked
package io.tideline.mysql.write;

import org.jspecify.annotations.NullMarked;
