package io.tideline.kafka.delivery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tideline.core.settings.CredentialException;
import io.tideline.tikv.tls.PemText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.util.List;

/**
 * Reads certificates and keys in the forms that TiCDC takes. Failures are {@link
 * CredentialException}s.
 */
final class PemFiles {

  private PemFiles() {}

  static String read(String path) {
    try {
      return Files.readString(Path.of(path), ISO_8859_1);
    } catch (IOException | InvalidPathException e) {
      throw new CredentialException(
          path
              + " cannot be read here. Provide Kafka's ca, cert and key where the job is submitted and on every TaskManager.");
    }
  }

  static List<Certificate> certificates(String pem, String path) {
    List<Certificate> all;
    try {
      all = List.copyOf(PemText.certificates(pem));
    } catch (CertificateException e) {
      all = List.of();
    }
    if (all.isEmpty()) {
      throw new CredentialException(path + " holds no certificate. Give a PEM file.");
    }
    return all;
  }

  /** The key of a certificate, from PKCS#8, PKCS#1 or SEC 1. */
  static PrivateKey key(String pem, String path, PublicKey certified) {
    PrivateKey key;
    try {
      key = PemText.key(pem, certified);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      // Without the cause, which may quote the key.
      throw new CredentialException(
          path + " is not the key of the certificate in cert. Give the two as a pair.");
    }
    if (key == null) {
      throw new CredentialException(
          path + " holds no private key. Give a PEM file that is not encrypted.");
    }
    return key;
  }
}
