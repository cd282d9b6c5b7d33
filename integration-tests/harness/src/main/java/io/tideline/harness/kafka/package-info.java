/** A real Kafka broker for tests and the demo. */
@NullMarked
package io.tideline.harness.kafka;

import org.jspecify.annotations.NullMarked;
