/** The sink URI, the config file, and the catalog that they name. */
@NullMarked
package io.tideline.iceberg.config;

import org.jspecify.annotations.NullMarked;
