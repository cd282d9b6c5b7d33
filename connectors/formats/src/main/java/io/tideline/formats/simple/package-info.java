/** TiCDC's simple protocol, in JSON and in Avro. */
@NullMarked
package io.tideline.formats.simple;

import org.jspecify.annotations.NullMarked;
