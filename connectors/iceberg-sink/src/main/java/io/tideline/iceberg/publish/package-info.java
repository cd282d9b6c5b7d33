/** Turns a backlog into Parquet files and Iceberg commits, off the task thread. */
@NullMarked
package io.tideline.iceberg.publish;

import org.jspecify.annotations.NullMarked;
