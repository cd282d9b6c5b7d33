/** Debezium's transaction metadata: numbered rows, and a topic that counts each transaction's. */
@NullMarked
package io.tideline.kafka.transaction;

import org.jspecify.annotations.NullMarked;
