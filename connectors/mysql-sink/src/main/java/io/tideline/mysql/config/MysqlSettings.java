package io.tideline.mysql.config;

import io.tideline.core.destination.SinkConfig;
import io.tideline.core.destination.Upstream;
import io.tideline.core.rules.Dispatcher;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.GoDuration;
import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Secret;
import io.tideline.core.settings.UriText;
import io.tideline.tikv.Tso;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the sink URI and the config file say.
 *
 * @param workers the connections that write rows, over all subtasks
 * @param wholeTransactions whether a transaction's rows in one table commit together
 * @param syncpoints null if there are none
 * @param effective by key, given or default, without the password
 */
public record MysqlSettings(
    Access access,
    int workers,
    int maxTxnRows,
    boolean optimistic,
    boolean safeMode,
    boolean wholeTransactions,
    @Nullable Syncpoints syncpoints,
    boolean bdrMode,
    TableRules rules,
    List<String> notes,
    Map<String, String> effective)
    implements Serializable {
  /**
   * @param ca the PEM file that the server's certificate is checked against; null for the JVM's own
   * @param readTimeout how long a statement other than DDL may take
   * @param patience how long a write is tried again before the job restarts
   */
  public record Access(
      String host,
      int port,
      String user,
      @Nullable Secret password,
      boolean tls,
      @Nullable String ca,
      @Nullable String cert,
      @Nullable String key,
      Duration connectTimeout,
      Duration readTimeout,
      Duration patience)
      implements Serializable {
    public String address() {
      return host + ":" + port;
    }
  }

  public record Syncpoints(Duration interval, Duration retention) implements Serializable {
    /** The first multiple of the interval that lies after a timestamp. */
    public long after(long ts) {
      return Tso.of((Tso.millis(ts) / interval.toMillis() + 1) * interval.toMillis(), 0);
    }

    /** It lies in the future, so that a feed that is behind catches up before it holds again. */
    public long next(long last, Upstream upstream) {
      return after(Math.max(last, upstream.now()));
    }
  }

  public static MysqlSettings parse(String sinkUri, SinkConfig config) {
    MysqlUri uri = MysqlUri.parse(sinkUri);
    Given given = new Given(uri, config);
    List<String> notes = new ArrayList<>();
    Parameter.WITHOUT_EFFECT.stream()
        .filter(uri.parameters()::containsKey)
        .forEach(name -> notes.add("sink URI: " + name + " has no effect here."));
    if (config.rules().dispatchers().stream().anyMatch(Dispatcher::isForKafka)) {
      notes.add("The topics and partitions in sink.dispatchers have no effect here.");
    }
    Access access = access(uri, given, notes);
    Syncpoints syncpoints =
        given.get(Parameter.SYNC_POINT, "false").flag()
            ? new Syncpoints(
                given.atLeast(Parameter.SYNC_POINT_INTERVAL, "10m", "30s"),
                given.atLeast(Parameter.SYNC_POINT_RETENTION, "24h", "1h"))
            : null;
    return new MysqlSettings(
        access,
        // TiCDC lowers larger numbers to these too.
        Math.min(1024, given.get(Parameter.WORKER_COUNT, "16").positive(Integer.MAX_VALUE)),
        Math.min(2048, given.get(Parameter.MAX_TXN_ROW, "2048").positive(Integer.MAX_VALUE)),
        given
            .get(Parameter.TIDB_TXN_MODE, "optimistic")
            .oneOf("optimistic", "pessimistic")
            .equals("optimistic"),
        given.get(Parameter.SAFE_MODE, "false").flag(),
        given.get(Parameter.TRANSACTION_ATOMICITY, "none").oneOf("none", "table").equals("table"),
        syncpoints,
        given.get(Parameter.BDR_MODE, "false").flag(),
        config.rules(),
        notes,
        given.effective);
  }

  private static Access access(MysqlUri uri, Given given, List<String> notes) {
    given.effective.put("target", uri.user() + "@" + uri.host() + ":" + uri.port());
    String ca = given.file(Parameter.SSL_CA);
    String cert = given.file(Parameter.SSL_CERT);
    String key = given.file(Parameter.SSL_KEY);
    if ((cert == null) != (key == null)) {
      throw UriText.error("ssl-cert and ssl-key go together; give both or neither");
    }
    return new Access(
        uri.host(),
        uri.port(),
        uri.user(),
        uri.password() == null ? null : Secret.of(uri.password(), notes),
        uri.ssl() || ca != null || cert != null,
        ca,
        cert,
        key,
        given.get(Parameter.TIMEOUT, "10s").timeout(),
        given.get(Parameter.READ_TIMEOUT, "2m").timeout(),
        given.get(Parameter.WRITE_TIMEOUT, "2m").timeout());
  }

  /** The URI comes before the file. Exported TiCDC settings spell "not set" as an empty text. */
  private static final class Given {
    final Map<String, String> effective = new LinkedHashMap<>();
    private final MysqlUri uri;
    private final SinkConfig config;

    Given(MysqlUri uri, SinkConfig config) {
      this.uri = uri;
      this.config = config;
    }

    RawSetting get(Parameter parameter, String fallback) {
      RawSetting setting =
          Stream.of(uri.parameters().get(parameter.inUri), config.values().get(parameter.key()))
              .filter(one -> one != null && !one.value().isEmpty())
              .findFirst()
              .orElse(new RawSetting(fallback, parameter.key()));
      effective.put(parameter.key(), setting.value());
      return setting;
    }

    @Nullable String file(Parameter parameter) {
      String path = get(parameter, "").value();
      return path.isEmpty() ? null : path;
    }

    Duration atLeast(Parameter parameter, String fallback, String least) {
      RawSetting setting = get(parameter, fallback);
      Duration length;
      try {
        length = GoDuration.parse(setting.value());
      } catch (IllegalArgumentException e) {
        length = Duration.ZERO;
      }
      if (length.compareTo(GoDuration.parse(least)) < 0) {
        throw setting.error("must be a duration of at least \"" + least + "\"");
      }
      return length;
    }
  }
}
