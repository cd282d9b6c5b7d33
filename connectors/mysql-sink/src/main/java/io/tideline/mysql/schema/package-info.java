/** TiDB's tables and DDL as the target takes them. */
@NullMarked
package io.tideline.mysql.schema;

import org.jspecify.annotations.NullMarked;
