package io.tideline.formats.protocol;

/** Names as Avro and Kafka Connect allow them. */
public final class SchemaNames {
  private SchemaNames() {}

  public static String of(String name) {
    return name.replaceAll("\\W", "_").replaceFirst("^(?=\\d)", "_");
  }
}
