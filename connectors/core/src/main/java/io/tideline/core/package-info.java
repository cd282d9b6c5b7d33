/** What the source, the formats and every destination share. Internal. */
@NullMarked
package io.tideline.core;

import org.jspecify.annotations.NullMarked;
