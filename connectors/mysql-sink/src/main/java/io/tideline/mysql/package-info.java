/** MySQL, MariaDB and TiDB as a destination. Internal. */
@NullMarked
package io.tideline.mysql;

import org.jspecify.annotations.NullMarked;
