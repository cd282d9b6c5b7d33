/** What a source reads, with the defaults and checks that all entry points share. Internal. */
@NullMarked
package io.tideline.source.settings;

import org.jspecify.annotations.NullMarked;
