/** Gives staged files their names once a Flink checkpoint holds them. */
@NullMarked
package io.tideline.storage.publish;

import org.jspecify.annotations.NullMarked;
