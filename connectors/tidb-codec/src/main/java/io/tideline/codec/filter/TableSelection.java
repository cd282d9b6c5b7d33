package io.tideline.codec.filter;

import java.io.Serializable;

/**
 * The tables that a feed asks for.
 *
 * @param forceReplicate whether to capture tables that have no usable key, too
 */
public record TableSelection(TableFilter filter, boolean forceReplicate) implements Serializable {}
