/** How the key space is cut into regions, and which store leads each. */
@NullMarked
package io.tideline.simulator.region;

import org.jspecify.annotations.NullMarked;
