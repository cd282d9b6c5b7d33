/** Pulls, sorts and releases the changes of one subtask's table names. Internal. */
@NullMarked
package io.tideline.source.reader;

import org.jspecify.annotations.NullMarked;
