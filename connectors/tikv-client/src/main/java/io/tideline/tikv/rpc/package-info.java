/** gRPC connections to single servers. Internal. */
@NullMarked
package io.tideline.tikv.rpc;

import org.jspecify.annotations.NullMarked;
