package io.tideline.harness.storage;

import java.util.ArrayList;
import java.util.List;

/** A strict reader of CSV with commas and double quotes. */
final class CsvRecords {
  record Field(String text, boolean quoted) {}

  private final String text;
  private final String terminator;
  private int at;

  CsvRecords(String text, String terminator) {
    this.text = text;
    this.terminator = terminator;
  }

  boolean hasNext() {
    return at < text.length();
  }

  List<Field> next() {
    List<Field> fields = new ArrayList<>();
    do {
      fields.add(skip("\"") ? quoted() : bare());
    } while (skip(","));
    if (!skip(terminator)) {
      throw new IllegalArgumentException("a line does not end at character " + at);
    }
    return fields;
  }

  private Field quoted() {
    StringBuilder value = new StringBuilder();
    while (true) {
      int quote = text.indexOf('"', at);
      if (quote < 0) {
        throw new IllegalArgumentException("ends inside a quoted field");
      }
      value.append(text, at, quote);
      at = quote + 1;
      if (!skip("\"")) {
        return new Field(value.toString(), true);
      }
      value.append('"');
    }
  }

  private Field bare() {
    int start = at;
    while (hasNext() && ",\"\r\n".indexOf(text.charAt(at)) < 0) {
      at++;
    }
    return new Field(text.substring(start, at), false);
  }

  private boolean skip(String expected) {
    boolean found = text.startsWith(expected, at);
    at += found ? expected.length() : 0;
    return found;
  }
}
