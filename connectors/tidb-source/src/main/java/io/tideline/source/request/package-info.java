/** Requests to a running feed, and how PD keeps them. */
@NullMarked
package io.tideline.source.request;

import org.jspecify.annotations.NullMarked;
