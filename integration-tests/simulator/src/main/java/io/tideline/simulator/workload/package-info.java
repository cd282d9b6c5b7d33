/** Ready-made workloads for demos and end-to-end tests. */
@NullMarked
package io.tideline.simulator.workload;

import org.jspecify.annotations.NullMarked;
