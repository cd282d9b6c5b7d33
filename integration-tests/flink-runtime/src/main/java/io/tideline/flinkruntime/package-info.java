/** The one class that the test cluster has beyond Flink's own. */
@NullMarked
package io.tideline.flinkruntime;

import org.jspecify.annotations.NullMarked;
