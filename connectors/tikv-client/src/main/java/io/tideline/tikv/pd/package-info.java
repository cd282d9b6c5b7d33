/** PD: its leader, timestamps, regions and GC safe points. Internal. */
@NullMarked
package io.tideline.tikv.pd;

import org.jspecify.annotations.NullMarked;
