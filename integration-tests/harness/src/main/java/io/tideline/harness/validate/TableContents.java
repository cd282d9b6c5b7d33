package io.tideline.harness.validate;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table at one moment. Rows are in no order, and hold text as the ledger's do. */
public record TableContents(
    String database, String name, List<String> columns, List<Map<String, @Nullable String>> rows) {
  String qualifiedName() {
    return database + "." + name;
  }
}
