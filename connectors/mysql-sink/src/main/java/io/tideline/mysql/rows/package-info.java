/** Rows as SQL. */
@NullMarked
package io.tideline.mysql.rows;

import org.jspecify.annotations.NullMarked;
