/** A loader of TiCDC's storage layout, which judges a feed to {@code file://}. */
@NullMarked
package io.tideline.harness.storage;

import org.jspecify.annotations.NullMarked;
