package io.combline.hdfs.io;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.Optional;

/**
 * The files under one folder, and all that the storage format needs from a file system.
 *
 * <p>A path is relative to that folder, like {@code commits/7.json}, and has no slash at either
 * end. The empty path is the folder itself. Writing a file creates the folders above it. After an
 * {@link IOException}, the caller cannot know whether a change was made.
 */
public interface FileIO {
  /** Produces a file's bytes. */
  interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  /** The last, atomic step of a {@link #putIfAbsent}. It may be repeated after a failure. */
  interface PreparedPut {
    /** Returns false if the path is taken, or if the draft is gone. */
    boolean putIfAbsent() throws IOException;
  }

  /** The folder's full address, without a slash at its end. */
  URI location();

  /** How many operations are worth running at once. With one, all run on the caller's thread. */
  int threads();

  /** Returns the files and folders directly in a folder, or none if it does not exist. */
  List<FileInfo> list(String folder) throws IOException;

  Optional<FileInfo> status(String path) throws IOException;

  /**
   * Opens a file for reading.
   *
   * @throws FileNotFoundException if there is no such file
   */
  SeekableInput open(String path) throws IOException;

  /** Writes a file durably, and replaces any at that path. Readers may see it half written. */
  void write(String path, Body body) throws IOException;

  /** Begins a file that must not exist yet. It is durable once the stream is closed. */
  OutputStream create(String path) throws IOException;

  /**
   * Makes a durable file appear whole, or returns false if the path is taken. Of several processes
   * that race for one path, exactly one wins.
   *
   * @param draft an unused path, for a file system that must write the bytes elsewhere first
   */
  boolean putIfAbsent(String path, byte[] bytes, String draft) throws IOException;

  /**
   * Does as much of a {@link #putIfAbsent} as nobody can see, so that the slow part can overlap
   * other writes. The caller deletes the draft if the put is not made.
   */
  default PreparedPut preparePut(String path, byte[] bytes, String draft) throws IOException {
    return () -> putIfAbsent(path, bytes, draft);
  }

  /**
   * Renames a file. Returns false if it is missing, or if the new path is taken. The file appears
   * whole, but in an object store it may be left at both paths, and two racing moves may both win.
   */
  boolean moveIfAbsent(String from, String to) throws IOException;

  /** Deletes a file, or a folder with all that is in it. A missing one is no error. */
  void delete(String path) throws IOException;

  /** Sets the modification time of a small file that exists. A store may use its own clock. */
  void touch(String path, long millis) throws IOException;

  /** Takes the permissions of "others" from the files that we own in a folder, if they have any. */
  default void revokeWorldAccess(String folder) throws IOException {}
}
