/** The building blocks of stored and in-flight formats. Internal. */
@NullMarked
package io.tideline.state.format;

import org.jspecify.annotations.NullMarked;
