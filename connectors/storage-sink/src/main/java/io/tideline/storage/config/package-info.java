/** The storage destination's URI and settings. */
@NullMarked
package io.tideline.storage.config;

import org.jspecify.annotations.NullMarked;
