package io.tideline.formats.avro;

/**
 * The subjects of one topic. Confluent's clients look for them under the topic's name, while TiCDC
 * and Tideline 0.1 turn its dots into underscores.
 *
 * @param compatible whether to use TiCDC's names alone
 */
record Subjects(SchemaRegistry registry, String topic, boolean compatible) {
  /** Returns the schema's id. */
  int register(String suffix, String schema) {
    String subject = topic + suffix;
    String undotted = subject.replace('.', '_');
    if (compatible || undotted.equals(subject)) {
      return registry.register(undotted, schema);
    }
    if (registry.has(undotted)) {
      // Keep the subject without dots current too, or its readers would stay on an old schema.
      registry.register(undotted, schema);
    }
    return registry.register(subject, schema);
  }
}
