/** Kafka as a destination. Internal. */
@NullMarked
package io.tideline.kafka;

import org.jspecify.annotations.NullMarked;
