/** What users type: arguments, the config file and Flink's settings. Internal. */
@NullMarked
package io.tideline.job.config;

import org.jspecify.annotations.NullMarked;
