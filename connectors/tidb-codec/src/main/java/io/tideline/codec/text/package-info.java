/** Writing UTF-8 text straight into bytes. */
@NullMarked
package io.tideline.codec.text;

import org.jspecify.annotations.NullMarked;
