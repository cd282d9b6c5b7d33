/** A reader's sorting buffer: memory first, then a local RocksDB. Internal. */
@NullMarked
package io.tideline.state.store;

import org.jspecify.annotations.NullMarked;
