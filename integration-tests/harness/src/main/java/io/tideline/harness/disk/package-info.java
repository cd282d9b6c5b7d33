/** A local directory as a destination: its outage, and a watch on its files. */
@NullMarked
package io.tideline.harness.disk;

import org.jspecify.annotations.NullMarked;
