package io.tideline.state.store;

import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteOptions;

/** RocksDB as scratch space: nothing durable, and 48 MiB of buffers however large the files. */
final class SpillOptions implements AutoCloseable {
  private static final long MEGABYTE = 1 << 20;

  private final LRUCache cache = new LRUCache(16 * MEGABYTE);

  /** Each new prewrite is looked for first, and is hardly ever there. */
  private final BloomFilter filter = new BloomFilter(10);

  final WriteOptions writes = new WriteOptions().setDisableWAL(true);
  final FlushOptions flushes = new FlushOptions().setWaitForFlush(false).setAllowWriteStall(true);
  final CompactRangeOptions thorough =
      new CompactRangeOptions()
          .setBottommostLevelCompaction(CompactRangeOptions.BottommostLevelCompaction.kForce);
  final Options database =
      new Options()
          .setCreateIfMissing(true)
          .setAllowFAllocate(false)
          .setWriteBufferSize(16 * MEGABYTE)
          // The disk budget counts the buffer, which grows in steps of this size.
          .setArenaBlockSize(16 << 10)
          .setTargetFileSizeBase(16 * MEGABYTE)
          // The rows are read once, and soon: a smaller or tidier file would not repay its cost.
          .setCompressionType(CompressionType.NO_COMPRESSION)
          .setLevel0FileNumCompactionTrigger(64)
          .setLevel0SlowdownWritesTrigger(160)
          .setLevel0StopWritesTrigger(192)
          .setMaxBytesForLevelBase(1024 * MEGABYTE)
          .setAvoidFlushDuringShutdown(true)
          // RocksDB's own records would otherwise grow for as long as the job runs.
          .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
          .setMaxLogFileSize(MEGABYTE)
          .setKeepLogFileNum(2)
          .setMaxManifestFileSize(MEGABYTE)
          .setTableFormatConfig(
              new BlockBasedTableConfig()
                  .setBlockCache(cache)
                  .setCacheIndexAndFilterBlocks(true)
                  .setIndexType(IndexType.kTwoLevelIndexSearch)
                  .setPartitionFilters(true)
                  .setFilterPolicy(filter));

  @Override
  public void close() {
    database.close();
    writes.close();
    flushes.close();
    thorough.close();
    filter.close();
    cache.close();
  }
}
