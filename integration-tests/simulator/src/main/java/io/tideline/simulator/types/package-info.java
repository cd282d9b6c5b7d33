/** Column types, and what a value given by a workload becomes: its text and its stored form. */
@NullMarked
package io.tideline.simulator.types;

import org.jspecify.annotations.NullMarked;
