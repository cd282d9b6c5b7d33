package io.tideline.sql;

import io.tideline.codec.filter.TableFilter;
import io.tideline.source.decoded.Checkpoints;
import io.tideline.source.decoded.FeedOptions;
import io.tideline.source.decoded.RowLookup;
import io.tideline.source.decoded.TableVersion;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.PartialCachingLookupProvider;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** One table in one query, as the planner narrows it down. */
final class TidelineTableSource
    implements ScanTableSource,
        LookupTableSource,
        SupportsProjectionPushDown,
        SupportsReadingMetadata,
        SupportsSourceWatermark {
  private final FeedOptions options;
  private final TableVersion table;
  private final ResolvedSchema declared;
  private final ReadableConfig job;
  private final @Nullable LookupCache cache;
  private DataType produced;
  private List<Metadata> metadata = List.of();
  private boolean watermarks;

  TidelineTableSource(
      FeedOptions options,
      TableVersion table,
      ResolvedSchema declared,
      ReadableConfig job,
      @Nullable LookupCache cache) {
    this.job = job;
    this.cache = cache;
    this.options = options;
    this.table = table;
    this.declared = declared;
    produced = declared.toPhysicalRowDataType();
  }

  Query query() {
    List<RowType.RowField> fields = ((RowType) produced.getLogicalType()).getFields();
    return new Query(
        new RowType(fields.subList(0, fields.size() - metadata.size())),
        metadata,
        List.copyOf(declared.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of())));
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return options.isSnapshotOnly() || isBatch() ? ChangelogMode.insertOnly() : ChangelogMode.all();
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  /** The planner names the metadata anew after each projection. */
  @Override
  public void applyProjection(int[][] projectedFields, DataType producedDataType) {
    produced = producedDataType;
    metadata = List.of();
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    Map<String, DataType> readable = new LinkedHashMap<>();
    for (Metadata column : Metadata.values()) {
      readable.put(column.key(), column.type());
    }
    return readable;
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType producedDataType) {
    metadata = keys.stream().map(Metadata::of).toList();
    produced = producedDataType;
  }

  /** On any other column, rows would count as late and be dropped without a word. */
  @Override
  public void applySourceWatermark() {
    String rowtime = declared.getWatermarkSpecs().get(0).getRowtimeAttribute();
    if (!(declared.getColumn(rowtime).orElseThrow() instanceof Column.MetadataColumn column
        && column.getMetadataKey().orElse(rowtime).equals(Metadata.OP_TS.key())
        && column.getDataType().nullable().equals(Metadata.OP_TS.type().nullable()))) {
      throw new ValidationException(
          "SOURCE_WATERMARK() tells how far commits have been read, and `%s` is not their time. Put it on a column declared as TIMESTAMP_LTZ(3) METADATA FROM 'op_ts'."
              .formatted(rowtime));
    }
    watermarks = true;
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    TypeInformation<RowData> type = context.createTypeInformation(produced);
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provider, StreamExecutionEnvironment env) {
        DataStreamSource<RowData> stream = read(env, type);
        provider.generateUid("tideline").ifPresent(stream::uid);
        return stream;
      }

      @Override
      public boolean isBounded() {
        return isBatch();
      }
    };
  }

  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
    int[] joined = Stream.of(context.getKeys()).mapToInt(path -> path[0]).toArray();
    if (IntStream.of(joined).anyMatch(field -> field >= query().columns().getFieldCount())) {
      throw noLookup("the join compares a metadata column");
    }
    FeedOptions.Lookups lookups = options.lookupsIn(table);
    TidelineLookup lookup = new TidelineLookup(lookups, query(), options.leniency(), joined);
    try (RowLookup rows = lookups.open()) {
      String problem = rows.obstacle();
      problem = problem == null ? lookup.mismatch(table) : problem;
      if (problem != null) {
        throw noLookup(problem);
      }
    }
    return cache == null
        ? LookupFunctionProvider.of(lookup)
        : PartialCachingLookupProvider.of(lookup, cache);
  }

  @Override
  public DynamicTableSource copy() {
    TidelineTableSource copy = new TidelineTableSource(options, table, declared, job, cache);
    copy.produced = produced;
    copy.metadata = metadata;
    copy.watermarks = watermarks;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Tideline " + table;
  }

  private DataStreamSource<RowData> read(
      StreamExecutionEnvironment env, TypeInformation<RowData> type) {
    TableFilter filter = TableFilter.parse(List.of(table.toString()), false);
    ChangelogFormat.Factory format = new ChangelogFormat.Factory(query(), options.leniency());
    Source<RowData, ?, ?> source;
    if (isBatch()) {
      options.requireBounded();
      source = options.batchSource(filter, format);
    } else {
      Checkpoints.requireSafe(job);
      Checkpoints.enable(env);
      source = options.source(filter, format, watermarks);
    }
    return env.fromSource(source, WatermarkStrategy.noWatermarks(), asSummaryString(), type);
  }

  private boolean isBatch() {
    return job.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
  }

  private ValidationException noLookup(String problem) {
    return new ValidationException(
        "Table %s cannot be looked up in: %s. A join without FOR SYSTEM_TIME, or one by event time, works on any columns."
            .formatted(table, problem));
  }
}
