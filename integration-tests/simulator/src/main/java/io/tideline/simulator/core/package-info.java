/** What every part of the simulator shares: the lock, the clock, violations and key ranges. */
@NullMarked
package io.tideline.simulator.core;

import org.jspecify.annotations.NullMarked;
