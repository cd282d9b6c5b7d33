/** What a feed remembers, and the formats it is stored in. Internal. */
@NullMarked
package io.tideline.state;

import org.jspecify.annotations.NullMarked;
