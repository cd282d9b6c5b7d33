/** Changes as Kafka messages. */
@NullMarked
package io.tideline.kafka;

import org.jspecify.annotations.NullMarked;
