/** Gets messages into Kafka exactly once, or fails the job. Internal. */
@NullMarked
package io.tideline.kafka.delivery;

import org.jspecify.annotations.NullMarked;
