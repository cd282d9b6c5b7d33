/** The placement driver: members, timestamps, region answers and GC safe points. */
@NullMarked
package io.tideline.simulator.pd;

import org.jspecify.annotations.NullMarked;
