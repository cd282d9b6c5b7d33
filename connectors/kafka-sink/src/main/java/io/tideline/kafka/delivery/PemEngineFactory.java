package io.tideline.kafka.delivery;

import io.tideline.core.settings.CredentialException;
import io.tideline.kafka.config.Security;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * TLS from PEM files that are read again for each connection. Kafka's own factory reads them once
 * per client, and a feed's producers outlive any certificate.
 */
public final class PemEngineFactory implements SslEngineFactory {
  private static final Logger LOG = LoggerFactory.getLogger(PemEngineFactory.class);
  private static final String SETTINGS = "tideline.tls";

  private Security.Tls tls = new Security.Tls(null, null, null, true);
  private String[] protocols = {};
  private String[] cipherSuites = {};
  private List<String> contents = List.of();
  private @Nullable SSLContext context;

  /**
   * @throws CredentialException if the files are of no use, which a client would report less
   *     clearly
   */
  static void install(Security.Tls tls, Properties client) {
    new PemEngineFactory().load(tls);
    client.put(SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG, PemEngineFactory.class);
    client.put(SETTINGS, tls);
  }

  @Override
  public synchronized void configure(Map<String, ?> configs) {
    protocols = names(configs.get(SslConfigs.SSL_ENABLED_PROTOCOLS_CONFIG));
    cipherSuites = names(configs.get(SslConfigs.SSL_CIPHER_SUITES_CONFIG));
    load((Security.Tls) Objects.requireNonNull(configs.get(SETTINGS)));
  }

  @Override
  public synchronized SSLEngine createClientSslEngine(
      String host, int port, String identification) {
    try {
      load(tls);
    } catch (CredentialException e) {
      // Files are replaced one at a time.
      LOG.warn("Keeping the earlier certificates for Kafka: {}", e.getMessage());
    }
    SSLEngine engine = Objects.requireNonNull(context).createSSLEngine(host, port);
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(tls.verify() ? "HTTPS" : "");
    if (protocols.length > 0) {
      parameters.setProtocols(protocols);
    }
    if (cipherSuites.length > 0) {
      parameters.setCipherSuites(cipherSuites);
    }
    engine.setSSLParameters(parameters);
    return engine;
  }

  @Override
  public SSLEngine createServerSslEngine(String host, int port) {
    throw new UnsupportedOperationException("Only clients use this factory.");
  }

  @Override
  public boolean shouldBeRebuilt(Map<String, Object> configs) {
    return false;
  }

  @Override
  public Set<String> reconfigurableConfigs() {
    return Set.of();
  }

  @Override
  public @Nullable KeyStore keystore() {
    return null;
  }

  @Override
  public @Nullable KeyStore truststore() {
    return null;
  }

  @Override
  public void close() {}

  private void load(Security.Tls files) {
    tls = files;
    List<String> now =
        Stream.of(files.ca(), files.cert(), files.key())
            .map(path -> path == null ? "" : PemFiles.read(path))
            .toList();
    if (now.equals(contents)) {
      return;
    }
    try {
      SSLContext next = SSLContext.getInstance("TLS");
      next.init(identity(now.get(1), now.get(2)), trust(now.get(0)), null);
      context = next;
      contents = now;
    } catch (GeneralSecurityException | IOException e) {
      throw new CredentialException(
          "Kafka's ca, cert and key cannot be used for TLS ("
              + e.getMessage()
              + "). Check the files.");
    }
  }

  private KeyManager[] identity(String certPem, String keyPem)
      throws GeneralSecurityException, IOException {
    String cert = tls.cert();
    String key = tls.key();
    if (cert == null || key == null) {
      return new KeyManager[0];
    }
    List<Certificate> chain = PemFiles.certificates(certPem, cert);
    KeyStore store = emptyStore();
    store.setKeyEntry(
        "client",
        PemFiles.key(keyPem, key, chain.get(0).getPublicKey()),
        new char[0],
        chain.toArray(Certificate[]::new));
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, new char[0]);
    return factory.getKeyManagers();
  }

  private TrustManager[] trust(String pem) throws GeneralSecurityException, IOException {
    if (!tls.verify()) {
      return new TrustManager[] {new AnyServer()};
    }
    String ca = tls.ca();
    KeyStore store = null;
    if (ca != null) {
      store = emptyStore();
      for (Certificate authority : PemFiles.certificates(pem, ca)) {
        store.setCertificateEntry("ca" + store.size(), authority);
      }
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  /** It stays in memory, so PKCS12's slow key derivation would protect nothing. */
  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static String[] names(@Nullable Object list) {
    return list instanceof List<?> names
        ? names.stream().map(String::valueOf).toArray(String[]::new)
        : new String[0];
  }

  /** For {@code insecure-skip-verify}. */
  private static final class AnyServer implements X509TrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType)
        throws CertificateException {
      throw new CertificateException("Only clients use this factory.");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
