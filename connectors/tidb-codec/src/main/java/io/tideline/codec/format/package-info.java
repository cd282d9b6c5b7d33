/** What a message format implements. */
@NullMarked
package io.tideline.codec.format;

import org.jspecify.annotations.NullMarked;
