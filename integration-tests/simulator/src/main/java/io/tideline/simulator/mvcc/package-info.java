/** The multi-version store that all simulated stores share, and the commit protocols over it. */
@NullMarked
package io.tideline.simulator.mvcc;

import org.jspecify.annotations.NullMarked;
