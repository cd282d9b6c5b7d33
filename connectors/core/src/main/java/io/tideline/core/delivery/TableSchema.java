package io.tideline.core.delivery;

import io.tideline.codec.catalog.TableDefinition;

/**
 * One version of a table.
 *
 * @param ts tells it from the other versions under the same name
 */
public record TableSchema(long ts, TableDefinition definition) {}
