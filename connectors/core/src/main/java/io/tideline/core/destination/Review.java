package io.tideline.core.destination;

import io.tideline.codec.catalog.TableDefinition;
import java.util.List;
import java.util.function.Function;

/**
 * What a dry run has found.
 *
 * @param targetOf where a table's rows would go, such as its topic
 * @param targetKind what the targets are, as the heading of a column
 */
public record Review(
    List<Finding> findings, String targetKind, Function<TableDefinition, String> targetOf) {}
