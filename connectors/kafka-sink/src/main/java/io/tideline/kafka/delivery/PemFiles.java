package io.tideline.kafka.delivery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tideline.core.settings.CredentialException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads certificates and keys in the forms that TiCDC takes. Failures are {@link
 * CredentialException}s.
 */
final class PemFiles {
  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----");
  private static final Pattern KEY =
      Pattern.compile("-----BEGIN (RSA |EC )?PRIVATE KEY-----([\\w+/=\\s]+)-----END");
  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_ZERO = {0x02, 1, 0};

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
    // The file may hold the key too.
    String blocks =
        String.join("\n", CERTIFICATE.matcher(pem).results().map(block -> block.group()).toList());
    List<Certificate> all;
    try {
      all =
          List.copyOf(
              CertificateFactory.getInstance("X.509")
                  .generateCertificates(new ByteArrayInputStream(blocks.getBytes(ISO_8859_1))));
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
    Matcher block = KEY.matcher(pem);
    if (!block.find()) {
      throw new CredentialException(
          path + " holds no private key. Give a PEM file that is not encrypted.");
    }
    try {
      byte[] der = Base64.getMimeDecoder().decode(block.group(2));
      byte[] pkcs8 =
          block.group(1) == null
              ? der
              : tagged(SEQUENCE, VERSION_ZERO, algorithmOf(certified), tagged(OCTET_STRING, der));
      PrivateKey key =
          KeyFactory.getInstance(certified.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
      if (belongTogether(key, certified)) {
        return key;
      }
    } catch (GeneralSecurityException | IllegalArgumentException ignored) {
      // Its message could show part of the key.
    }
    throw new CredentialException(
        path + " is not the key of the certificate in cert. Give the two as a pair.");
  }

  private static boolean belongTogether(PrivateKey key, PublicKey certified)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] proof = signature.sign();
    signature.initVerify(certified);
    return signature.verify(proof);
  }

  /**
   * The older forms leave out the algorithm, which is the first element of a public key's encoding.
   */
  private static byte[] algorithmOf(PublicKey key) {
    byte[] der = key.getEncoded();
    int start = 2 + (der[1] < 0 ? der[1] & 0x7f : 0);
    return Arrays.copyOfRange(der, start, start + 2 + der[start + 1]);
  }

  private static byte[] tagged(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 0xff) {
      out.write(0x82);
      out.write(length >> Byte.SIZE);
    } else if (length > 0x7f) {
      out.write(0x81);
    }
    out.write(length);
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }
}
