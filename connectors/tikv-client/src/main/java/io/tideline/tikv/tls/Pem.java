package io.tideline.tikv.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tideline.tikv.TikvException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;

/** What one PEM file held when it was read. Not a record, whose text would show a key. */
final class Pem {

  private final String name;
  private final String text;

  Pem(String flag, String path) {
    name = flag + " " + path;
    try {
      text = Files.readString(Path.of(path), ISO_8859_1);
    } catch (IOException e) {
      throw new TikvException(
          "%s cannot be read (%s). The file must be at that path on the JobManager and on every TaskManager."
              .formatted(name, e.getClass().getSimpleName()));
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Pem pem && text.equals(pem.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** Never empty. */
  List<X509Certificate> certificates() {
    List<X509Certificate> found;
    try {
      found = PemText.certificates(text);
    } catch (CertificateException e) {
      throw new TikvException(name + " holds a damaged certificate. Replace the file.", e);
    }
    if (found.isEmpty()) {
      throw new TikvException(name + " holds no certificate. Give a file in PEM form.");
    }
    return found;
  }

  /**
   * @throws GeneralSecurityException if it is not the key that belongs to {@code certified}
   */
  PrivateKey key(PublicKey certified) throws GeneralSecurityException {
    PrivateKey key;
    try {
      key = PemText.key(text, certified);
    } catch (IllegalArgumentException e) {
      // Without the cause, which may quote the key.
      throw new TikvException(name + " holds a damaged key. Replace the file.");
    }
    if (key == null) {
      throw new TikvException(
          name + " holds no unencrypted private key. Give a file in PEM form with no passphrase.");
    }
    return key;
  }

  /** The flag and the path. */
  @Override
  public String toString() {
    return name;
  }
}
