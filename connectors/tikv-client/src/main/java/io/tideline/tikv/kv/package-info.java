/** Snapshot reads and lock resolution. Internal. */
@NullMarked
package io.tideline.tikv.kv;

import org.jspecify.annotations.NullMarked;
