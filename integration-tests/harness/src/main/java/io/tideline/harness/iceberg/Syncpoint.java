package io.tideline.harness.iceberg;

import io.tideline.harness.validate.TableContents;
import java.util.List;
import java.util.Set;

/**
 * What a reader gets at the tags of one name.
 *
 * @param untagged the names of TiDB's captured tables at the ts that never got the tag
 */
public record Syncpoint(long ts, List<TableContents> tables, Set<String> untagged) {}
