/** A real MySQL or MariaDB server on loopback, and the reader of what a feed wrote to one. */
@NullMarked
package io.tideline.harness.mysql;

import org.jspecify.annotations.NullMarked;
