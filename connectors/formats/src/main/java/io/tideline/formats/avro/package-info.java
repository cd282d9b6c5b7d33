/** Avro, with its schemas in a Confluent-compatible registry. Internal. */
@NullMarked
package io.tideline.formats.avro;

import org.jspecify.annotations.NullMarked;
