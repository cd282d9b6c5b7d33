package io.tideline.tikv.tls;

import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslProvider;
import io.tideline.tikv.AccessNames;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.TlsFiles;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One reading of the TLS files. */
public final class Credentials {
  private final TlsFiles files;
  private final AccessNames names;

  /** The CA, then the certificate and the key if there are any. */
  private final List<Pem> contents;

  private final @Nullable Identity identity;
  private final SslContext context;

  Credentials(TlsFiles files, AccessNames names) {
    this(files, names, read(files, names));
  }

  private Credentials(TlsFiles files, AccessNames names, List<Pem> contents) {
    this.names = names;
    this.files = files;
    this.contents = contents;
    identity = contents.size() == 1 ? null : new Identity(contents.get(1), contents.get(2));
    try {
      SslContextBuilder builder =
          SslContextBuilder.forClient().trustManager(new ServerTrust(contents.get(0)));
      if (identity != null) {
        builder.keyManager(identity.key, identity.chain);
      }
      // gRPC's native TLS library would be loaded anew for each job, and never unloaded.
      context = GrpcSslContexts.configure(builder, SslProvider.JDK).build();
    } catch (GeneralSecurityException | IOException e) {
      throw new TikvException("TLS cannot be set up with %s: %s".formatted(contents, e), e);
    }
  }

  public SslContext context() {
    return context;
  }

  /** Reads the files again, and returns this very object if none has changed. */
  Credentials reread() {
    List<Pem> next = read(files, names);
    return next.equals(contents) ? this : new Credentials(files, names, next);
  }

  String refusedAdvice() {
    return identity == null
        ? "give %s and %s, since PD and TiKV demand a client certificate"
            .formatted(names.cert(), names.key())
        : identity.refusedAdvice();
  }

  private static List<Pem> read(TlsFiles files, AccessNames names) {
    Pem ca = new Pem(names.ca(), files.ca());
    return files.cert() == null || files.key() == null
        ? List.of(ca)
        : List.of(ca, new Pem(names.cert(), files.cert()), new Pem(names.key(), files.key()));
  }
}
