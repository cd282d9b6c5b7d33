package io.tideline.mysql.jdbc;

import io.tideline.tikv.tls.PemText;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.sql.SQLException;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.plugin.tls.main.DefaultTlsSocketPlugin;

/**
 * Gives the driver a client certificate from PEM files, as TiCDC takes them. It wants a key store.
 */
public final class PemTls extends DefaultTlsSocketPlugin {
  static final String TYPE = "tideline-pem";
  static final String CERT = "tidelineCert";
  static final String KEY = "tidelineKey";

  /**
   * The text of ssl-ca. The driver would take a path that it cannot open for a URL or a resource.
   */
  static String authorities(String path) throws SQLException {
    try {
      String text = Files.readString(Path.of(path), StandardCharsets.ISO_8859_1);
      if (PemText.certificates(text).isEmpty()) {
        throw new GeneralSecurityException("no certificate");
      }
      return text.substring(text.indexOf("-----BEGIN CERTIFICATE"));
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new SQLException(
          "ssl-ca " + path + " must be a PEM file of certificates that this machine can read",
          "08000");
    }
  }

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public KeyManager[] getKeyManager(org.mariadb.jdbc.Configuration options, ExceptionFactory errors)
      throws SQLException {
    String cert = options.nonMappedOptions().getProperty(CERT);
    String key = options.nonMappedOptions().getProperty(KEY);
    try {
      List<X509Certificate> chain =
          PemText.certificates(Files.readString(Path.of(cert), StandardCharsets.ISO_8859_1));
      PrivateKey secret =
          chain.isEmpty()
              ? null
              : PemText.key(
                  Files.readString(Path.of(key), StandardCharsets.ISO_8859_1),
                  chain.get(0).getPublicKey());
      if (secret == null) {
        throw new GeneralSecurityException("no certificate or no key");
      }
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("client", secret, new char[0], chain.toArray(X509Certificate[]::new));
      KeyManagerFactory managers =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      managers.init(store, new char[0]);
      return managers.getKeyManagers();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new SQLException(
          "ssl-cert %s and ssl-key %s must be a certificate and its unencrypted key, as PEM files that this machine can read"
              .formatted(cert, key),
          "08000");
    }
  }
}
