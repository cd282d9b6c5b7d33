/** One connection to a whole cluster. Internal. */
@NullMarked
package io.tideline.tikv.cluster;

import org.jspecify.annotations.NullMarked;
