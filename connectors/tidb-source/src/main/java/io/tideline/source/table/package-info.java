/** The keyed operator behind the source: drops replays, tracks schemas and decodes. Internal. */
@NullMarked
package io.tideline.source.table;

import org.jspecify.annotations.NullMarked;
