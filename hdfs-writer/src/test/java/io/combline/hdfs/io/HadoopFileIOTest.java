package io.combline.hdfs.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HadoopFileIOTest {
  @Test
  void aLocalStorageIsClosedToOthersAndKeepsHandingDownItsGroup(@TempDir java.nio.file.Path root)
      throws IOException {
    Files.setAttribute(root, "unix:mode", 02775);
    try (Storage storage = Storage.open(root.toUri().toString())) {
      storage.source("main").create("tables/rows").close();
    }
    assertThat(Stream.of("main", "main/tables", "main/tables/rows").map(root::resolve))
        .map(file -> Integer.toOctalString((int) Files.getAttribute(file, "unix:mode") & 07777))
        .containsExactly("2750", "2750", "640");
  }

  @Test
  void aPartIsClosedToOthersWhileHiveDeletesItsWorkFolder(@TempDir java.nio.file.Path part)
      throws IOException {
    java.nio.file.Path work = Files.createDirectory(part.resolve(".hive-staging_1"));
    java.nio.file.Path data = Files.createFile(part.resolve("000000_0"));
    Files.setPosixFilePermissions(data, PosixFilePermissions.fromString("rw-r--r--"));
    try (RawLocalFileSystem local =
        new RawLocalFileSystem() {
          @Override
          public FileStatus[] listStatus(Path folder) throws IOException {
            FileStatus[] listed = super.listStatus(folder);
            Files.delete(work);
            return listed;
          }
        }) {
      local.initialize(URI.create("file:///"), new Configuration());
      new HadoopFileIO(local, new Path(part.toUri())).revokeWorldAccess("");
    }
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data)))
        .isEqualTo("rw-r-----");
  }
}
