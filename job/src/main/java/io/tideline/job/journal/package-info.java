/** What a job writes beside its record for the command line to read. Internal. */
@NullMarked
package io.tideline.job.journal;

import org.jspecify.annotations.NullMarked;
