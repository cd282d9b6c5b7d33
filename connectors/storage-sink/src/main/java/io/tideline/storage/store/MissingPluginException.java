package io.tideline.storage.store;

import java.io.IOException;

/** This process has no file system for a URI's scheme. */
public final class MissingPluginException extends IOException {
  private static final long serialVersionUID = 1L;

  MissingPluginException(String scheme) {
    super(
        "Flink has no file system for %s:// here. Copy %s from Flink's opt/ into a folder under plugins/, and restart Flink. The command line finds it through FLINK_HOME."
            .formatted(
                scheme,
                switch (scheme) {
                  case "s3" -> "flink-s3-fs-presto or flink-s3-fs-hadoop";
                  case "gs" -> "flink-gs-fs-hadoop";
                  default -> "flink-azure-fs-hadoop";
                }));
  }
}
