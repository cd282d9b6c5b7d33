/** The Flink source that reads TiKV. Internal. */
@NullMarked
package io.tideline.source;

import org.jspecify.annotations.NullMarked;
