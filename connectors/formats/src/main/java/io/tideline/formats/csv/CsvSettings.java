package io.tideline.formats.csv;

import java.io.Serializable;

/**
 * What CSV lines look like.
 *
 * @param quote one ASCII character; empty to escape with backslashes instead
 * @param hex whether binary strings are in hexadecimal, and not base64
 * @param oldValue whether an update is a delete and an insert
 */
public record CsvSettings(
    String delimiter,
    String quote,
    String nullText,
    String terminator,
    boolean hex,
    boolean commitTs,
    boolean oldValue,
    boolean header)
    implements Serializable {}
