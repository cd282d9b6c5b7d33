/** The sink URI and the keys of the config file. */
@NullMarked
package io.tideline.mysql.config;

import org.jspecify.annotations.NullMarked;
