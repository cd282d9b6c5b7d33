/** What the message formats have in common. Internal. */
@NullMarked
package io.tideline.formats.protocol;

import org.jspecify.annotations.NullMarked;
