package io.tideline.job.cli.terminal;

import io.tideline.codec.CodecException;
import io.tideline.core.settings.BadInputException;
import io.tideline.tikv.TikvException;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Ends a command. The message names the cause and the next step; there is no stack trace. */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public final Exit exit;

  CommandException(Exit exit, String message) {
    super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.exit = exit;
  }

  /** Throws on what no user can have caused. */
  public static CommandException of(Exception failure) {
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof CommandException known) {
      return known;
    } else if (failure instanceof BadInputException) {
      return Exit.BAD_INPUT.because(message);
    } else if (failure instanceof TikvException.Permanent || failure instanceof CodecException) {
      return Exit.FAILED.because(message);
    } else if (failure instanceof TikvException
        || failure instanceof UncheckedIOException
        || failure instanceof StoredFileException) {
      return Exit.UNREACHABLE.because(message);
    } else if (failure instanceof IOException) {
      return Exit.UNREACHABLE.because(
          "The feed records cannot be used: %s. Check --records; for an object store, set FLINK_HOME to a Flink that has its plugin and credentials."
              .formatted(message.replaceFirst("\\.$", "")));
    }
    throw new IllegalStateException("Tideline has a fault. Please report this.", failure);
  }

  public String text() {
    return String.valueOf(getMessage());
  }
}
