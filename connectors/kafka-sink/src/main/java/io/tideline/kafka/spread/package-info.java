/** Spreads the encoding and writing of one table over the subtasks, by partition. */
@NullMarked
package io.tideline.kafka.spread;

import org.jspecify.annotations.NullMarked;
