/** What TiDB would write: tables, transactions and DDL jobs, with the workload's own record. */
@NullMarked
package io.tideline.simulator.tidb;

import org.jspecify.annotations.NullMarked;
