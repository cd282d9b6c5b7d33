/** What the enumerator and its readers tell each other, and how that gets there. Internal. */
@NullMarked
package io.tideline.source.transport;

import org.jspecify.annotations.NullMarked;
