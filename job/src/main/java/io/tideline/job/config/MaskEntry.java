package io.tideline.job.config;

import io.tideline.core.rules.Mask;
import io.tideline.core.settings.BadInputException;
import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Secret;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Reads how one entry of {@code sink.column-masks} masks. */
final class MaskEntry {
  private static final String MASK = "mask";
  private static final String VALUE = "value";
  private static final String SECRET = "secret";
  private static final String LENGTH = "length";
  static final List<String> KEYS = List.of(MASK, VALUE, SECRET, LENGTH);

  private MaskEntry() {}

  static Mask read(ConfigFile entry) {
    String kind = Objects.requireNonNullElse(entry.text(MASK), "").strip().toLowerCase(Locale.ROOT);
    return switch (kind) {
      case "null" -> {
        refuse(entry, kind, VALUE, SECRET, LENGTH);
        yield new Mask.Null();
      }
      case "constant" -> {
        refuse(entry, kind, SECRET, LENGTH);
        String value = entry.text(VALUE);
        if (value == null) {
          throw entry.error(VALUE, "is missing; give the text that is sent, in quotes");
        }
        yield new Mask.Constant(value);
      }
      case "hash" -> {
        refuse(entry, kind, VALUE);
        yield hash(entry);
      }
      default -> throw entry.error(MASK, "must be \"null\", \"constant\" or \"hash\"");
    };
  }

  private static Mask hash(ConfigFile entry) {
    Secret secret = new Secret(entry.has(SECRET) ? entry.scalar(SECRET) : "");
    // Whoever has the secret can test guesses against the hashes, so Flink must not store it.
    if (!secret.isReference()) {
      throw entry.error(
          SECRET, "must be \"${env:NAME}\" or \"${file:PATH}\", which holds the key of the hash");
    }
    int digits = Mask.Hash.DEFAULT_DIGITS;
    if (entry.has(LENGTH)) {
      try {
        digits =
            new RawSetting(entry.scalar(LENGTH), entry.place(LENGTH))
                .positive(Mask.Hash.MOST_DIGITS);
      } catch (IllegalArgumentException e) {
        throw new BadInputException(e.getMessage() + ".");
      }
    }
    entry.note(SECRET, secret);
    entry.note(LENGTH, digits);
    return new Mask.Hash(secret, digits);
  }

  private static void refuse(ConfigFile entry, String kind, String... keys) {
    for (String key : keys) {
      if (entry.has(key)) {
        throw entry.error(key, "does not go with mask = \"%s\"; remove it".formatted(kind));
      }
    }
  }
}
