package io.tideline.tikv.tls;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads certificates and keys from PEM text, for the cluster and for destinations. */
public final class PemText {
  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)-----END");
  private static final Pattern KEY =
      Pattern.compile("-----BEGIN (RSA |EC )?PRIVATE KEY-----([^-]*)-----END");
  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_ZERO = {0x02, 1, 0};

  private PemText() {}

  /** In the text's order; perhaps none. Keys among them are passed over. */
  public static List<X509Certificate> certificates(String pem) throws CertificateException {
    List<X509Certificate> found = new ArrayList<>();
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    for (Matcher block = CERTIFICATE.matcher(pem); block.find(); ) {
      try {
        byte[] der = Base64.getMimeDecoder().decode(block.group(1));
        found.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(der)));
      } catch (IllegalArgumentException e) {
        throw new CertificateException(e);
      }
    }
    return found;
  }

  /**
   * Java reads PKCS#8 alone, while TiUP, cfssl and cert-manager write the bare RSA and EC forms.
   *
   * @return null if the text has no unencrypted key
   * @throws IllegalArgumentException if the key is not Base64. The message may quote the key
   * @throws GeneralSecurityException if it is not the key that belongs to {@code certified}
   */
  public static @Nullable PrivateKey key(String pem, PublicKey certified)
      throws GeneralSecurityException {
    Matcher block = KEY.matcher(pem);
    if (!block.find()) {
      return null;
    }
    byte[] der = Base64.getMimeDecoder().decode(block.group(2));
    if (block.group(1) != null) {
      der = element(SEQUENCE, VERSION_ZERO, algorithmOf(certified), element(OCTET_STRING, der));
    }
    PrivateKey key =
        KeyFactory.getInstance(certified.getAlgorithm())
            .generatePrivate(new PKCS8EncodedKeySpec(der));
    requirePair(key, certified);
    return key;
  }

  private static void requirePair(PrivateKey key, PublicKey certified)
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
    if (!signature.verify(proof)) {
      throw new GeneralSecurityException("The key does not match the certificate.");
    }
  }

  /** The first element inside an encoded public key, which is short. */
  private static byte[] algorithmOf(PublicKey key) {
    byte[] der = key.getEncoded();
    int start = 2 + (der[1] < 0 ? der[1] & 0x7f : 0);
    return Arrays.copyOfRange(der, start, start + 2 + (der[start + 1] & 0x7f));
  }

  private static byte[] element(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    int lengthBytes = (BigInteger.valueOf(length).bitLength() + 7) / 8;
    if (length > 0x7f) {
      out.write(0x80 | lengthBytes);
    }
    for (int i = lengthBytes - 1; i > 0; i--) {
      out.write(length >>> (8 * i));
    }
    out.write(length);
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }
}
