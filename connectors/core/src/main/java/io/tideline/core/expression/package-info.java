/** SQL expressions over one row, evaluated as TiDB does or refused. */
@NullMarked
package io.tideline.core.expression;

import org.jspecify.annotations.NullMarked;
