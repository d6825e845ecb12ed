package io.combline.hdfs.io;

import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Storage on a local disk. It has no checksum side files, which would not follow the hard link that
 * makes a commit.
 */
final class LocalDisk extends RawLocalFileSystem {
  private static final String MODE = "unix:mode";

  /** A folder with this bit hands its group down to new files. */
  private static final int SET_GROUP_ID = 02000;

  LocalDisk(Configuration settings) throws IOException {
    initialize(getUri(), settings);
  }

  /** Hadoop's own method would start a {@code chmod} process for each new file and folder. */
  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    java.nio.file.Path file = pathToFile(path).toPath();
    int inherited = (int) Files.getAttribute(file, MODE) & SET_GROUP_ID;
    Files.setAttribute(file, MODE, inherited | permission.toShort());
  }
}
