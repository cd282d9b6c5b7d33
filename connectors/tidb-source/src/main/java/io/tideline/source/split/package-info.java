/** The unit of work, and what the enumerator and the readers tell each other. Internal. */
@NullMarked
package io.tideline.source.split;

import org.jspecify.annotations.NullMarked;
