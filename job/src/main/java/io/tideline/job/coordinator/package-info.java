/** Moves the GC safe point and sends watermarks as Kafka commits checkpoints. Internal. */
@NullMarked
package io.tideline.job.coordinator;

import org.jspecify.annotations.NullMarked;
