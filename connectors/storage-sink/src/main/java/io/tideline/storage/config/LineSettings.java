package io.tideline.storage.config;

import static io.tideline.storage.config.Parameter.BINARY_ENCODING;
import static io.tideline.storage.config.Parameter.COMMIT_TS;
import static io.tideline.storage.config.Parameter.CONTENT_COMPATIBLE;
import static io.tideline.storage.config.Parameter.DELETE_ONLY_KEY;
import static io.tideline.storage.config.Parameter.DELIMITER;
import static io.tideline.storage.config.Parameter.HANDLE_KEY;
import static io.tideline.storage.config.Parameter.HEADER;
import static io.tideline.storage.config.Parameter.NULL;
import static io.tideline.storage.config.Parameter.OLD_VALUE;
import static io.tideline.storage.config.Parameter.ONLY_UPDATED_COLUMNS;
import static io.tideline.storage.config.Parameter.PROTOCOL;
import static io.tideline.storage.config.Parameter.QUOTE;
import static io.tideline.storage.config.Parameter.ROW_KEY;
import static io.tideline.storage.config.Parameter.TERMINATOR;
import static io.tideline.storage.config.Parameter.TICDC_COMPATIBLE;
import static io.tideline.storage.config.Parameter.TIDB_EXTENSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.core.settings.UriText;
import io.tideline.formats.csv.CsvSettings;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.ProtocolName;
import io.tideline.formats.protocol.ValueCompression;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the lines of a data file look like. Exactly one of {@code csv} and {@code canalJson} is set.
 */
public record LineSettings(
    @Nullable CsvSettings csv, @Nullable FormatSettings canalJson, String terminator)
    implements Serializable {
  static LineSettings of(Options options) {
    if (!options.has(PROTOCOL)) {
      throw UriText.error("protocol is missing; add protocol=csv or protocol=canal-json");
    }
    String terminator = options.get(TERMINATOR).value();
    if (!List.of("\r\n", "\n", "\r").contains(terminator)) {
      throw options
          .get(TERMINATOR)
          .error("must be \"\\r\\n\", \"\\n\" or \"\\r\", in double quotes");
    }
    return options.get(PROTOCOL).oneOf("csv", "canal-json").equals("csv")
        ? new LineSettings(csv(options, terminator), null, terminator)
        : new LineSettings(null, canalJson(options), terminator);
  }

  public String extension() {
    return csv != null ? ".csv" : ".json";
  }

  private static CsvSettings csv(Options options, String terminator) {
    options.ignore(
        "with protocol=csv",
        TIDB_EXTENSION,
        ROW_KEY,
        CONTENT_COMPATIBLE,
        ONLY_UPDATED_COLUMNS,
        TICDC_COMPATIBLE);
    if (options.peek(DELETE_ONLY_KEY).flag()) {
      throw options
          .peek(DELETE_ONLY_KEY)
          .error("does not go with csv, whose lines have every column; remove it");
    }
    if (options.peek(HANDLE_KEY).flag()) {
      throw options
          .peek(HANDLE_KEY)
          .error(
              "is not supported; remove it, and take the key from the columns that the schema file marks");
    }
    // Numbers, true and false are written bare, so nothing in them may read as a quote or a
    // delimiter.
    String quote = options.get(QUOTE).value();
    if (!quote.matches("[\\p{Punct}&&[^.+-]]?")) {
      throw options
          .get(QUOTE)
          .error("must be empty, or one ASCII punctuation mark other than . + and -");
    }
    String delimiter = options.get(DELIMITER).value();
    if (!delimiter.matches("[^\\r\\n\\p{Alnum}.+-][^\\r\\n]*")
        || delimiter.getBytes(UTF_8).length > 3) {
      throw options
          .get(DELIMITER)
          .error(
              "must be 1 to 3 bytes without a line break, and not begin with a letter, a digit or . + -");
    }
    if (quote.isEmpty()
        ? !delimiter.matches("[\\p{ASCII}&&[^\\p{Alnum}\\\\]]+")
        : delimiter.contains(quote)) {
      throw options
          .get(DELIMITER)
          .error(
              quote.isEmpty()
                  ? "can be escaped only if it is ASCII without letters, digits or a backslash; change it, or set a quote"
                  : "must not contain the quote; change one of them");
    }
    String nullText = options.get(NULL).value();
    if ((delimiter + quote + "\r\n").chars().anyMatch(c -> nullText.indexOf(c) >= 0)) {
      throw options.get(NULL).error("must not contain the delimiter, the quote or a line break");
    }
    if (quote.isEmpty() && !nullText.equals("\\N")) {
      options.notes.add(
          options.get(NULL).place()
              + " cannot be told from the same text in a column, as there is no quote; use \\N");
    }
    return new CsvSettings(
        delimiter,
        quote,
        nullText,
        terminator,
        options.get(BINARY_ENCODING).oneOf("base64", "hex").equals("hex"),
        options.get(COMMIT_TS).flag(),
        options.get(OLD_VALUE).flag(),
        options.get(HEADER).flag());
  }

  private static FormatSettings canalJson(Options options) {
    options.ignore(
        "with protocol=canal-json",
        DELIMITER,
        QUOTE,
        NULL,
        BINARY_ENCODING,
        COMMIT_TS,
        OLD_VALUE,
        HEADER,
        HANDLE_KEY);
    boolean extension = options.get(TIDB_EXTENSION).flag();
    if (!extension) {
      options.ignore("without enable-tidb-extension", ROW_KEY);
    }
    boolean fullTypes = options.get(CONTENT_COMPATIBLE).flag();
    return new FormatSettings(
        ProtocolName.CANAL_JSON,
        options.get(TICDC_COMPATIBLE).flag(),
        extension,
        fullTypes,
        options.get(ONLY_UPDATED_COLUMNS).flag() || fullTypes,
        options.get(DELETE_ONLY_KEY).flag(),
        /* oldValue= */ true,
        options.get(ROW_KEY).flag(),
        /* schemas= */ true,
        ValueCompression.NONE,
        FormatSettings.Integrity.UNCHECKED,
        null);
  }
}
