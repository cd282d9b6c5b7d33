/** A store's reads and lock calls. */
@NullMarked
package io.tideline.simulator.store;

import org.jspecify.annotations.NullMarked;
