/** Which changes are sent, and with which columns. Internal. */
@NullMarked
package io.tideline.core.rules;

import org.jspecify.annotations.NullMarked;
