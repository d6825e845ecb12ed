package io.combline.hdfs.io;

/**
 * A file or a folder, as a listing shows it.
 *
 * @param name the last element of its path
 * @param modifiedAtMillis is zero for a folder in an object store
 */
public record FileInfo(String name, boolean isFolder, long bytes, long modifiedAtMillis) {
  /** Whether Hive skips it when it reads the folder. */
  public boolean isHidden() {
    return name.startsWith("_") || name.startsWith(".");
  }
}
