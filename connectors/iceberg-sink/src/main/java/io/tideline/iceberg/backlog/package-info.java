/** What waits in keyed state to be published, and its stored formats. */
@NullMarked
package io.tideline.iceberg.backlog;

import org.jspecify.annotations.NullMarked;
