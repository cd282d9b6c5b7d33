/** Following TiDB's catalog and DDL jobs, commit by commit. */
@NullMarked
package io.tideline.codec.catalog;

import org.jspecify.annotations.NullMarked;
