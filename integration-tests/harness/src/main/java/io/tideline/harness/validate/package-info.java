/** Reads a feed's topic and holds it against the workload's ledger, one checker per guarantee. */
@NullMarked
package io.tideline.harness.validate;

import org.jspecify.annotations.NullMarked;
