/** TiDB's description of a table. */
@NullMarked
package io.tideline.codec.schema;

import org.jspecify.annotations.NullMarked;
