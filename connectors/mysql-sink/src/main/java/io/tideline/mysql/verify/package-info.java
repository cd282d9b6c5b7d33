/** The target as {@code tideline verify} reads it. */
@NullMarked
package io.tideline.mysql.verify;

import org.jspecify.annotations.NullMarked;
