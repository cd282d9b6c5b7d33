/** The sink URI. */
@NullMarked
package io.tideline.kafka.config;

import org.jspecify.annotations.NullMarked;
