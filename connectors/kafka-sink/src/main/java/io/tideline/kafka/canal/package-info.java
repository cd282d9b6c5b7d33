/** TiCDC's canal-json protocol. */
@NullMarked
package io.tideline.kafka.canal;

import org.jspecify.annotations.NullMarked;
