package io.tideline.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ververica.cdc.connectors.tidb.TiDBSource;
import com.ververica.cdc.connectors.tidb.table.RowDataTiKVChangeEventDeserializationSchema;
import com.ververica.cdc.connectors.tidb.table.RowDataTiKVSnapshotEventDeserializationSchema;
import com.ververica.cdc.connectors.tidb.table.StartupOptions;
import com.ververica.cdc.connectors.tidb.table.TiKVMetadataConverter;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonFormatOptions;
import org.apache.flink.formats.json.canal.CanalJsonSerializationSchema;
import org.apache.flink.runtime.clusterframework.ApplicationStatus;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.SourceFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.tikv.common.TiConfiguration;

/**
 * Flink CDC's tidb-cdc connector into Flink's Kafka sink, at its fastest: one chained task with
 * object reuse, no SQL planner's state, and no transactions. It follows the benchmark's orders.
 */
public final class PeerMain {
  private static final String HOST = "127.0.0.1";

  /** A cancelled job keeps its slot for half a minute. */
  private static final int SLOTS = 8;

  private static final int TIMEOUT_MILLIS = 60_000;
  private static final Map<String, String> FLINK =
      Map.of(
          "execution.checkpointing.interval",
          "5s",
          "pipeline.object-reuse",
          "true",
          "restart-strategy.type",
          "none",
          "execution.target",
          "remote",
          "rest.address",
          HOST);

  private PeerMain() {}

  public static void main(String[] args) {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      MiniCluster cluster = startCluster(args[0]);
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        JobClient job = start(line.split("\t", -1), args[0]);
        var unused = cluster.requestJobResult(job.getJobID()).thenAccept(PeerMain::endIfFailed);
        if (in.readLine() != null) {
          job.cancel().get();
          System.out.println("stopped");
        }
      }
    } catch (Exception e) {
      System.err.println("The peer failed: " + e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** So that the benchmark does not wait for rows that will never come. */
  private static void endIfFailed(JobResult result) {
    if (result.getApplicationStatus() == ApplicationStatus.FAILED) {
      result
          .getSerializedThrowable()
          .ifPresent(cause -> System.err.println(cause.getFullStringifiedStackTrace()));
      Runtime.getRuntime().halt(1);
    }
  }

  /**
   * Takes PD, the database, the table, its type, whether to snapshot, the brokers and the topic.
   */
  private static JobClient start(String[] words, String port) throws Exception {
    RowType type = (RowType) LogicalTypeParser.parse(words[3], PeerMain.class.getClassLoader());
    Configuration settings = Configuration.fromMap(FLINK);
    settings.setString("rest.port", port);
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
    env.addSource(source(words[0], words[1], words[2], type, Boolean.parseBoolean(words[4])))
        .sinkTo(sink(type, words[5], words[6]));
    return env.executeAsync();
  }

  private static SourceFunction<RowData> source(
      String pd, String database, String table, RowType type, boolean snapshot) {
    TiConfiguration tikv = TiConfiguration.createDefault(pd);
    tikv.setTimeout(TIMEOUT_MILLIS).setScanTimeout(TIMEOUT_MILLIS).setEnableGrpcForward(false);
    TypeInformation<RowData> rows = InternalTypeInfo.of(type);
    TiKVMetadataConverter[] none = {};
    return TiDBSource.<RowData>builder()
        .database(database)
        .tableName(table)
        .tiConf(tikv)
        .startupOptions(snapshot ? StartupOptions.initial() : StartupOptions.latest())
        .snapshotEventDeserializer(
            new RowDataTiKVSnapshotEventDeserializationSchema(
                tikv, database, table, rows, none, type))
        .changeEventDeserializer(
            new RowDataTiKVChangeEventDeserializationSchema(
                tikv, database, table, rows, none, type))
        .build();
  }

  private static KafkaSink<RowData> sink(RowType type, String brokers, String topic) {
    return KafkaSink.<RowData>builder()
        .setBootstrapServers(brokers)
        .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
        .setProperty("batch.size", "500000")
        .setProperty("send.buffer.bytes", "-1")
        .setProperty("linger.ms", "5")
        .setRecordSerializer(
            KafkaRecordSerializationSchema.<RowData>builder()
                .setTopic(topic)
                .setValueSerializationSchema(
                    new CanalJsonSerializationSchema(
                        type, TimestampFormat.SQL, JsonFormatOptions.MapNullKeyMode.FAIL, "", true))
                .build())
        .build();
  }

  /** One cluster for all jobs, since each new one would give the compiler new classes. */
  private static MiniCluster startCluster(String port) throws Exception {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "rest.bind-port",
                port,
                "rest.bind-address",
                HOST,
                "jobmanager.bind-host",
                HOST,
                "taskmanager.bind-host",
                HOST,
                "task.cancellation.timeout",
                "0"));
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(SLOTS)
                .build());
    cluster.start();
    return cluster;
  }
}
