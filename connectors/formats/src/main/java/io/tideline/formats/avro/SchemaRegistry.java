package io.tideline.formats.avro;

/** Gives schemas their ids. */
public interface SchemaRegistry {
  /** Blocks. A schema that the subject already has keeps its id. */
  int register(String subject, String schema);

  /** Blocks. False also for a subject that this user may not see. */
  boolean has(String subject);
}
