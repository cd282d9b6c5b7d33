/** What a workload committed, in its own words: the truth that Kafka is compared with. */
@NullMarked
package io.tideline.ledger;

import org.jspecify.annotations.NullMarked;
