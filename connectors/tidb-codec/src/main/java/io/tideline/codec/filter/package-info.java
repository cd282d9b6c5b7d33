/** Which tables a feed captures. */
@NullMarked
package io.tideline.codec.filter;

import org.jspecify.annotations.NullMarked;
