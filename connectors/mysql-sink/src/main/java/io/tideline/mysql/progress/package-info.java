/** The rows in the target that make each change take effect once. */
@NullMarked
package io.tideline.mysql.progress;

import org.jspecify.annotations.NullMarked;
