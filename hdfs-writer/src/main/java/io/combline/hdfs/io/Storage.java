package io.combline.hdfs.io;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.util.Clock;
import io.combline.core.util.HdfsAccess;
import io.combline.core.util.S3Access;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.security.AccessControlException;

/** A connection to the Hadoop file system whose folder holds every source's files. */
public final class Storage implements AutoCloseable {
  private final FileSystem fileSystem;
  private final Path root;
  private final AtomicBoolean conditionalWritesProven = new AtomicBoolean();

  /** Takes over the file system, which {@link #close} closes. */
  public Storage(FileSystem fileSystem, String root) {
    this.fileSystem = fileSystem;
    this.root = fileSystem.makeQualified(new Path(root));
  }

  /** Opens a location such as {@code hdfs://namenode:8020/combline}. */
  public static Storage open(String location) {
    return open(location, new Configuration());
  }

  /** Opens a location with other settings than those of the class path's site files. */
  public static Storage open(String location, Configuration site) {
    Configuration settings = new HdfsConfiguration(site);
    ObserverReads.makeCurrent(settings);
    // We close the file system ourselves, after the last block of a shutdown is committed.
    settings.setBoolean("fs.automatic.close", false);
    FsPermission umask = FsPermission.getUMask(settings);
    FsPermission.setUMask(
        settings, new FsPermission(umask.getUserAction(), umask.getGroupAction(), FsAction.ALL));
    HdfsAccess.OVERRIDES.forEach(settings::set);
    S3Access.OVERRIDES.forEach(settings::set);
    try {
      URI address = new Path(location).toUri();
      String scheme =
          Objects.requireNonNullElse(
              address.getScheme(), FileSystem.getDefaultUri(settings).getScheme());
      StorageUrl.requireSupported(scheme);
      return new Storage(
          scheme.equals("file")
              ? new LocalDisk(settings)
              : FileSystem.newInstance(address, settings),
          location);
    } catch (IOException | IllegalArgumentException e) {
      if (e instanceof UnsupportedFileSystemException || e.getCause() == null) {
        throw ComblineException.user(
            "Invalid storage '%s': %s\nWrite it like hdfs://namenode:8020/combline"
                .formatted(location, e.getMessage()));
      }
      throw StorageErrors.failure("reach", location, e);
    }
  }

  public SourceFolder source(String name) {
    Path folder = new Path(root, name);
    return new SourceFolder(
        isS3()
            ? new S3FileIO(fileSystem, folder, conditionalWritesProven)
            : new HadoopFileIO(fileSystem, folder),
        Clock.SYSTEM);
  }

  private boolean isS3() {
    return StorageUrl.isS3(root.toString());
  }

  /** Tests that the folder can be written, and leaves nothing. Throws if it cannot be reached. */
  public Finding check() {
    return isS3() ? checkBucket() : checkPermissions();
  }

  private Finding checkBucket() {
    try {
      new S3FileIO(fileSystem, root, conditionalWritesProven).requireConditionalWrites();
      return Finding.ok("Storage " + root + " is writable, and refuses a second create.");
    } catch (IOException e) {
      throw StorageErrors.failure("write", root, e);
    }
  }

  private Finding checkPermissions() {
    Path existing = root;
    try {
      while (!fileSystem.exists(existing)) {
        existing = existing.getParent();
      }
      if (!fileSystem.getFileStatus(existing).isDirectory()) {
        return Finding.failed(
            "Cannot store files in " + root + ": " + existing + " is a file.",
            "Set storage to a folder.");
      }
      fileSystem.access(existing, FsAction.WRITE_EXECUTE);
      return Finding.ok("Storage " + root + " is writable.");
    } catch (AccessControlException e) {
      String path = root.toUri().getPath();
      return Finding.failed(
          "Cannot write to " + root + ": permission denied on " + existing + ".",
          "Run as the HDFS superuser: hdfs dfs -mkdir -p '%s' && hdfs dfs -chown %s '%s'"
              .formatted(path, Kerberos.user(), path));
    } catch (IOException e) {
      throw StorageErrors.failure("reach", root, e);
    }
  }

  /**
   * Runs some work in a temporary folder that no source can have, and then deletes all that it
   * created.
   */
  public <T> T withScratchFolder(Function<SourceFolder, T> work) {
    SourceFolder scratch = source("scratch-" + UUID.randomUUID());
    List<Path> missing = missingFolders();
    try {
      return work.apply(scratch);
    } finally {
      scratch.delete("");
      missing.forEach(this::deleteIfEmpty);
    }
  }

  /** Returns the root and the folders above it, as far as they do not exist, deepest first. */
  private List<Path> missingFolders() {
    List<Path> missing = new ArrayList<>();
    try {
      for (Path folder = root; !fileSystem.exists(folder); folder = folder.getParent()) {
        missing.add(folder);
      }
    } catch (IOException e) {
      throw StorageErrors.failure("reach", root, e);
    }
    return missing;
  }

  private void deleteIfEmpty(Path folder) {
    try {
      if (fileSystem.exists(folder) && fileSystem.listStatus(folder).length == 0) {
        fileSystem.delete(folder, false);
      }
    } catch (IOException e) {
      throw StorageErrors.failure("delete", folder, e);
    }
  }

  public URI location() {
    return root.toUri();
  }

  @Override
  public void close() {
    try {
      fileSystem.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
