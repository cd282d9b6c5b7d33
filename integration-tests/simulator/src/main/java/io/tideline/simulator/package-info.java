/** A stand-in for PD and TiKV. Start at {@link io.tideline.simulator.SimulatedCluster}. */
@NullMarked
package io.tideline.simulator;

import org.jspecify.annotations.NullMarked;
