package io.tideline.tikv.tls;

import io.tideline.tikv.TikvException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The client's certificate and key, checked to be a valid pair. */
final class Identity {
  final List<X509Certificate> chain;
  final PrivateKey key;
  private final Pem certFile;

  Identity(Pem certFile, Pem keyFile) {
    this.certFile = certFile;
    chain = certFile.certificates();
    key = matchingKey(keyFile, certFile, chain.get(0).getPublicKey());
    String outOfDate = outOfDate();
    if (outOfDate != null) {
      throw new TikvException(outOfDate + ".");
    }
  }

  /** What to say when a server will not talk to us. It seldom tells why. */
  String refusedAdvice() {
    String outOfDate = outOfDate();
    X509Certificate own = chain.get(0);
    return outOfDate != null
        ? outOfDate
        : "check that the server's CA signed %s (\"%s\", issued by \"%s\") and that its cert-allowed-cn lists that name"
            .formatted(certFile, own.getSubjectX500Principal(), own.getIssuerX500Principal());
  }

  private @Nullable String outOfDate() {
    String dates = ServerTrust.outOfDate(chain.get(0));
    return dates == null
        ? null
        : "%s %s; renew it, or correct the clock".formatted(certFile, dates);
  }

  /** A rotation replaces the two files one after the other, so they may not belong together. */
  private static PrivateKey matchingKey(Pem key, Pem cert, PublicKey certified) {
    if (!Set.of("RSA", "EC").contains(certified.getAlgorithm())) {
      throw new TikvException(cert + " must certify an RSA or EC key.");
    }
    try {
      return key.key(certified);
    } catch (GeneralSecurityException e) {
      throw new TikvException(
          "%s is not the key of %s. Give the two files of one pair.".formatted(key, cert), e);
    }
  }
}
