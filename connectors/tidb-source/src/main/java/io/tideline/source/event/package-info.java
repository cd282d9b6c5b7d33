/** What the source emits. Internal. */
@NullMarked
package io.tideline.source.event;

import org.jspecify.annotations.NullMarked;
