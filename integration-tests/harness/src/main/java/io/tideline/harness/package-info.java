/** What the servers of the harness share. */
@NullMarked
package io.tideline.harness;

import org.jspecify.annotations.NullMarked;
