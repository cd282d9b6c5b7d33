/** Values that users write in a sink URI or a config file. Internal. */
@NullMarked
package io.tideline.core.settings;

import org.jspecify.annotations.NullMarked;
