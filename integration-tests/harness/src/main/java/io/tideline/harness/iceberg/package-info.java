/** A Hadoop catalog for feeds to write to, whose every snapshot Iceberg's generic reader judges. */
@NullMarked
package io.tideline.harness.iceberg;

import org.jspecify.annotations.NullMarked;
