package io.tideline.core.settings;

/** A secret or a PEM file cannot be read in this process. The message holds none of it. */
public final class CredentialException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CredentialException(String message) {
    super(message);
  }
}
