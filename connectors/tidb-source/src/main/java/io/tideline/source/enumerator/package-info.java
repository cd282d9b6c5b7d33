/** Follows the catalog, starts the readers and keeps the global checkpoint. Internal. */
@NullMarked
package io.tideline.source.enumerator;

import org.jspecify.annotations.NullMarked;
