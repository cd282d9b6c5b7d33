package io.tideline.core.rules;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.tideline.codec.row.Substitute;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.core.settings.CredentialException;
import io.tideline.core.settings.Secret;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** What is sent in place of a column's values. */
public sealed interface Mask extends Serializable {
  /** Why it cannot stand in a column, with the way on; null if it can. */
  @Nullable String refusal(ColumnInfo column, boolean inUniqueKey);

  /**
   * @throws CredentialException if this process cannot read its secret
   */
  Substitute substitute();

  record Null() implements Mask {
    @Override
    public @Nullable String refusal(ColumnInfo column, boolean inUniqueKey) {
      return column.notNull() ? "is NOT NULL. Mask it with a constant or a hash" : null;
    }

    @Override
    public Substitute substitute() {
      return new Substitute.Constant(null);
    }
  }

  record Constant(String value) implements Mask {
    @Override
    public @Nullable String refusal(ColumnInfo column, boolean inUniqueKey) {
      return inUniqueKey
          ? "is in a unique key, where a constant would merge rows. Mask it with a hash"
          : MaskValues.refusal(value, column.type());
    }

    @Override
    public Substitute substitute() {
      return new Substitute.Constant(value);
    }
  }

  /** The first hex digits of a value's HMAC-SHA256. */
  record Hash(Secret secret, int digits) implements Mask {
    public static final int DEFAULT_DIGITS = 32;
    public static final int MOST_DIGITS = 64;

    /** Among ten billion rows, two then collide with a chance of less than one in a billion. */
    private static final int LEAST_DIGITS_IN_KEY = 24;

    @Override
    public @Nullable String refusal(ColumnInfo column, boolean inUniqueKey) {
      ColumnType type = column.type();
      if (!type.sqlType().isString()) {
        return "is no string, and so cannot hold a hash. Mask it with NULL or a constant";
      }
      if (inUniqueKey && digits < LEAST_DIGITS_IN_KEY) {
        return "is in a unique key, where a hash needs at least %d digits. Raise its length"
            .formatted(LEAST_DIGITS_IN_KEY);
      }
      return MaskValues.holds(type, digits)
          ? null
          : "is too short for a hash of %d digits. Set length = %d"
              .formatted(digits, type.length());
    }

    @Override
    public Substitute substitute() {
      HashFunction hmac = Hashing.hmacSha256(secret.reveal().getBytes(StandardCharsets.UTF_8));
      return new Substitute.Mapped(
          value ->
              hmac.hashBytes(value)
                  .toString()
                  .substring(0, digits)
                  .getBytes(StandardCharsets.UTF_8));
    }
  }
}
