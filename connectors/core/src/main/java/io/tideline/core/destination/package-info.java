/** What a destination implements, and what it is given. Internal. */
@NullMarked
package io.tideline.core.destination;

import org.jspecify.annotations.NullMarked;
