/** Debezium's JSON, as TiCDC writes it. Internal. */
@NullMarked
package io.tideline.formats.debezium;

import org.jspecify.annotations.NullMarked;
