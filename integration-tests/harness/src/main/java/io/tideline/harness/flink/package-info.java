/** A real standalone Flink cluster in child processes, and a client for Flink's REST API. */
@NullMarked
package io.tideline.harness.flink;

import org.jspecify.annotations.NullMarked;
