/** What the contract test and the fault test need of a destination. */
@NullMarked
package io.tideline.harness.destination;

import org.jspecify.annotations.NullMarked;
