/** What a dry run asks of the target. */
@NullMarked
package io.tideline.mysql.check;

import org.jspecify.annotations.NullMarked;
