package io.tideline.codec.catalog;

import java.io.Serializable;
import java.util.List;

/**
 * A table at one moment, in the form that is sent and stored.
 *
 * @param database the database's name as written
 * @param json TiDB's own TableInfo, untouched
 * @param physicalIds the ids that its rows lie under
 */
public record TableDefinition(String database, byte[] json, List<Long> physicalIds)
    implements Serializable {}
