/** The batches that a destination takes, and their decoding. Internal. */
@NullMarked
package io.tideline.core.delivery;

import org.jspecify.annotations.NullMarked;
