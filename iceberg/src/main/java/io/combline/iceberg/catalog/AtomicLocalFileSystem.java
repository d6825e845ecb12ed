package io.combline.iceberg.catalog;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local disk, with a rename that never replaces a file, since a Hadoop catalog commits by one.
 * Hadoop's own class would also start a process to set or read each file's permissions.
 */
public final class AtomicLocalFileSystem extends RawLocalFileSystem {
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    try {
      Files.createLink(pathToFile(to).toPath(), pathToFile(from).toPath());
    } catch (FileAlreadyExistsException taken) {
      return false;
    }
    return delete(from, false);
  }

  /** Another program's checksum would fail the next file of this name. */
  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    File file = pathToFile(path);
    Files.deleteIfExists(file.toPath().resolveSibling("." + file.getName() + ".crc"));
    return super.delete(path, recursive);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus lazy = super.getFileStatus(path);
    return new FileStatus(
        lazy.getLen(),
        lazy.isDirectory(),
        1,
        lazy.getBlockSize(),
        lazy.getModificationTime(),
        lazy.getPath());
  }

  /** Leaves the permissions to the process's umask. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
