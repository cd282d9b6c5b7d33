package io.tideline.core.settings;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A literal, {@code ${env:NAME}} or {@code ${file:PATH}}. Only the process that connects looks it
 * up.
 */
public final class Secret implements Serializable {

  private static final long serialVersionUID = 1L;
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]+)}");

  private final String written;

  public Secret(String written) {
    this.written = written;
  }

  /** Warns of a literal. */
  public static Secret of(RawSetting given, List<String> notes) {
    Secret secret = new Secret(given.value());
    if (!secret.isReference()) {
      if (given.value().matches("(?s)\\$\\{.*}|.*\\$\\{(env|file):.*")) {
        throw given.error("must be ${env:NAME} or ${file:PATH} as a whole, or a literal");
      }
      notes.add(
          given.place()
              + " is a literal secret, which Flink keeps with the job; use ${env:NAME} or ${file:PATH}");
    }
    return secret;
  }

  public boolean isReference() {
    return REFERENCE.matcher(written).matches();
  }

  /**
   * @throws CredentialException if this process cannot read it
   */
  public String reveal() {
    Matcher reference = REFERENCE.matcher(written);
    if (!reference.matches()) {
      if (written.equals(Redaction.MASK)) {
        throw new CredentialException(
            "A secret reads xxxxx, as it does in a stored record. Give it again, best as ${env:NAME} or ${file:PATH}.");
      }
      return written;
    }
    String value;
    try {
      value =
          reference.group(1).equals("env")
              ? System.getenv(reference.group(2))
              : Files.readString(Path.of(reference.group(2))).replaceFirst("[\\r\\n]+\\z", "");
    } catch (IOException | InvalidPathException e) {
      value = null;
    }
    if (value == null || value.isEmpty()) {
      throw new CredentialException(
          "The secret %s is missing, unreadable or empty here. Provide it where the job is submitted and on every TaskManager."
              .formatted(written));
    }
    return value;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Secret secret && written.equals(secret.written);
  }

  @Override
  public int hashCode() {
    return written.hashCode();
  }

  @Override
  public String toString() {
    return isReference() ? written : Redaction.MASK;
  }
}
