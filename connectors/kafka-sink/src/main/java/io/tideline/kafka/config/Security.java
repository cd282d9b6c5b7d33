package io.tideline.kafka.config;

import static io.tideline.kafka.config.Parameter.CA;
import static io.tideline.kafka.config.Parameter.CERT;
import static io.tideline.kafka.config.Parameter.ENABLE_TLS;
import static io.tideline.kafka.config.Parameter.INSECURE_SKIP_VERIFY;
import static io.tideline.kafka.config.Parameter.KEY;
import static io.tideline.kafka.config.Parameter.SASL_MECHANISM;
import static io.tideline.kafka.config.Parameter.SASL_PASSWORD;
import static io.tideline.kafka.config.Parameter.SASL_USER;

import io.tideline.core.settings.Secret;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How the client and the brokers prove who they are. */
public record Security(@Nullable Tls tls, @Nullable Sasl sasl) implements Serializable {
  /** Ends a sentence about a setting of Kerberos or OAuth. */
  public static final String OTHER_MECHANISMS =
      "is not supported; for Kerberos or OAuth give Kafka's own security.protocol and sasl.* under [sink.kafka-config.properties]";

  /**
   * Paths of PEM files.
   *
   * @param ca null to trust what the JVM trusts
   */
  public record Tls(
      @Nullable String ca, @Nullable String cert, @Nullable String key, boolean verify)
      implements Serializable {
    /** Whether Kafka's own {@code ssl.*} properties are left to decide. */
    public boolean isStock() {
      return ca == null && cert == null && verify;
    }
  }

  /**
   * @param mechanism as Kafka spells it
   */
  public record Sasl(String mechanism, Secret user, Secret password) implements Serializable {}

  static Security of(Options options, boolean sslScheme) {
    Security security = new Security(tls(options, sslScheme), sasl(options));
    if (security.tls == null && security.sasl != null && security.sasl.mechanism.equals("PLAIN")) {
      options.notes.add(
          "SASL PLAIN without TLS sends the password in the clear; add enable-tls=true");
    }
    return security;
  }

  private static @Nullable Tls tls(Options options, boolean sslScheme) {
    Tls tls =
        new Tls(
            options.text(CA),
            options.text(CERT),
            options.text(KEY),
            !options.flag(INSECURE_SKIP_VERIFY));
    if ((tls.cert == null) != (tls.key == null)) {
      throw options
          .given(tls.cert == null ? KEY : CERT)
          .error("stands alone; give both cert and key");
    }
    for (Parameter path : List.of(CA, CERT, KEY)) {
      if (options.given(path).value().matches("(?s).*(-----BEGIN|\\$\\{).*")) {
        throw options.given(path).error("must be the path of a PEM file");
      }
    }
    boolean files = tls.ca != null || tls.cert != null;
    if (files || sslScheme) {
      options.imply(ENABLE_TLS, "true");
    }
    if (!options.flag(ENABLE_TLS)) {
      if (files) {
        throw options
            .given(ENABLE_TLS)
            .error("is false, but ca or cert is given; remove one of them");
      }
      if (!tls.verify) {
        options.ignore(INSECURE_SKIP_VERIFY, "without TLS");
      }
      return null;
    }
    if (!tls.verify) {
      options.notes.add(
          options.given(INSECURE_SKIP_VERIFY).place()
              + " lets anyone pose as a broker; give ca instead");
    }
    return tls;
  }

  private static @Nullable Sasl sasl(Options options) {
    String named = options.text(SASL_MECHANISM);
    if (named == null) {
      options.ignore(SASL_USER, "without sasl-mechanism");
      options.ignore(SASL_PASSWORD, "without sasl-mechanism");
      return null;
    }
    if (named.matches("(?i)gssapi|oauthbearer")) {
      throw options.given(SASL_MECHANISM).error(named + " " + OTHER_MECHANISMS);
    }
    String mechanism = options.oneOf(SASL_MECHANISM, "plain", "scram-sha-256", "scram-sha-512");
    String user = options.text(SASL_USER);
    if (user == null || options.text(SASL_PASSWORD) == null) {
      throw options.given(SASL_MECHANISM).error("needs sasl-user and sasl-password");
    }
    return new Sasl(
        mechanism.toUpperCase(Locale.ROOT),
        new Secret(user),
        Secret.of(options.given(SASL_PASSWORD), options.notes));
  }
}
