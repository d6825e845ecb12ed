package io.combline.sandbox.server;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local disk, on which Hive and Tez keep their scratch files. Without the native library that a
 * real cluster has, Hadoop would start {@code chmod} and {@code readlink} processes for each file.
 */
public final class ScratchFileSystem extends LocalFileSystem {
  /** The same disk for Hadoop's other API, through which Tez fetches each task's files. */
  public static final class ForFileContext extends DelegateToFileSystem {
    public ForFileContext(URI address, Configuration settings)
        throws IOException, URISyntaxException {
      super(address, new Raw(), settings, "file", false);
    }

    @Override
    public boolean isValidName(String path) {
      return true;
    }
  }

  private static final class Raw extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      if (permission.getStickyBit()) {
        super.setPermission(path, permission);
      } else {
        Files.setPosixFilePermissions(
            pathToFile(path).toPath(), PosixFilePermissions.fromString(permission.toString()));
      }
    }

    @Override
    public FileStatus getFileLinkStatus(Path path) throws IOException {
      return Files.isSymbolicLink(pathToFile(path).toPath())
          ? super.getFileLinkStatus(path)
          : getFileStatus(path);
    }
  }

  public ScratchFileSystem() {
    super(new Raw());
  }
}
