package io.tideline.source.table;

import java.io.Serializable;
import java.time.ZoneId;

/**
 * @param zone what TIMESTAMP values are shown in
 * @param redact whether errors show a row's key only as a hash
 */
public record Decoding(ZoneId zone, boolean redact) implements Serializable {}
