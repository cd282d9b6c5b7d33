/** TiDB's columns and values in Iceberg's terms. */
@NullMarked
package io.tideline.iceberg.types;

import org.jspecify.annotations.NullMarked;
