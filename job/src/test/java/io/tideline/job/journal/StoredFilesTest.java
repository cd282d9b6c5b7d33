package io.tideline.job.journal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredFilesTest {
  @TempDir File dir;

  @Test
  void aFileSystemThatFailsAlikeForEveryCauseIsAskedWhetherTheFileExists() throws IOException {
    File file = new File(dir, "record");
    Path path =
        new Path(file.toURI()) {
          @Override
          public FileSystem getFileSystem() {
            return new LocalFileSystem() {
              @Override
              public FSDataInputStream open(Path any) throws IOException {
                throw new IOException("refused");
              }
            };
          }
        };

    assertThatThrownBy(() -> StoredFiles.read(path)).isInstanceOf(FileNotFoundException.class);
    Files.createFile(file.toPath());
    assertThatThrownBy(() -> StoredFiles.read(path)).hasMessage("refused");
  }
}
