/** Connections to the target, and what its errors mean. */
@NullMarked
package io.tideline.mysql.jdbc;

import org.jspecify.annotations.NullMarked;
