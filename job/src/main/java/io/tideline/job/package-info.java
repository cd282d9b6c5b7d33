/** The job: its entry point, its checks before submission, and its graph. Internal. */
@NullMarked
package io.tideline.job;

import org.jspecify.annotations.NullMarked;
