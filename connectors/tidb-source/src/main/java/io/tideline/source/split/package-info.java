/** The units of work that readers are given and that checkpoints hold. Internal. */
@NullMarked
package io.tideline.source.split;

import org.jspecify.annotations.NullMarked;
