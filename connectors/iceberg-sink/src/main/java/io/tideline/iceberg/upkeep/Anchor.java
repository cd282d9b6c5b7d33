package io.tideline.iceberg.upkeep;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/**
 * A data file without rows, which a commit must add if it has equality deletes and no other data
 * file. A rewrite in Iceberg 1.12 drops each delete that is older than all the data files that it
 * leaves alone, and overlooks its own new files. Without an anchor, a rewrite by any engine that
 * runs meanwhile would so bring the deleted rows back. Compaction removes it with the deletes.
 */
public final class Anchor {
  private Anchor() {}

  public static DataFile write(Table table) {
    EncryptedOutputFile file =
        OutputFileFactory.builderFor(table, 0, 0)
            .operationId(NewFiles.operationFor(table))
            .format(FileFormat.PARQUET)
            .build()
            .newOutputFile();
    long length;
    try (ParquetFileWriter writer =
        new ParquetFileWriter(
            new Target(file.encryptingOutputFile()),
            ParquetSchemaUtil.convert(table.schema(), "table"),
            ParquetFileWriter.Mode.CREATE,
            0,
            0,
            null,
            ParquetProperties.builder().build())) {
      writer.start();
      writer.end(Map.of());
      length = file.encryptingOutputFile().toInputFile().getLength();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return DataFiles.builder(table.spec())
        .withPath(file.encryptingOutputFile().location())
        .withEncryptionKeyMetadata(file.keyMetadata())
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(length)
        .withRecordCount(0)
        .build();
  }

  /** Iceberg's own writer makes no file unless it gets a row. */
  private record Target(org.apache.iceberg.io.OutputFile file) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSize) {
      org.apache.iceberg.io.PositionOutputStream out = file.create();
      return new DelegatingPositionOutputStream(out) {
        @Override
        public long getPos() throws IOException {
          return out.getPos();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
