/** The {@code tideline demo} command. Internal. */
@NullMarked
package io.tideline.demo;

import org.jspecify.annotations.NullMarked;
