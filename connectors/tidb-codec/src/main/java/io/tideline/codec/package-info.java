/** TiDB's stored formats, read without Flink or I/O. */
@NullMarked
package io.tideline.codec;

import org.jspecify.annotations.NullMarked;
