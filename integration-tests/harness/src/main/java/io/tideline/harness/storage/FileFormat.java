package io.tideline.harness.storage;

import com.fasterxml.jackson.databind.node.TextNode;

/**
 * The settings that a loader must be told. All others keep their defaults, or make no difference.
 *
 * @param oldValues for CSV, whether an update is a D line and an I line
 * @param header for CSV, whether a file begins with its columns' names
 */
public record FileFormat(boolean csv, boolean oldValues, boolean header, String terminator) {
  public static final FileFormat CSV = new FileFormat(true, true, false, "\r\n");
  public static final FileFormat CANAL_JSON = new FileFormat(false, true, false, "\r\n");

  /** For the sink URI. The loader needs each row's commit ts. */
  String parameters() {
    return csv ? "protocol=csv" : "protocol=canal-json&enable-tidb-extension=true";
  }

  String config() {
    String all = "sink.terminator = " + TextNode.valueOf(terminator) + "\n";
    return !csv
        ? all
        : all
            + """
        sink.csv.include-commit-ts = true
        sink.csv.output-old-value = %s
        sink.csv.output-field-header = %s
        """
                .formatted(oldValues, header);
  }

  String extension() {
    return csv ? ".csv" : ".json";
  }
}
