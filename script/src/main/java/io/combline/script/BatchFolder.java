package io.combline.script;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A temporary folder that only our user can enter, for a batch and the script's output. Its process
 * holds a lock on a file in it, so that another can tell and delete the folder of a killed one.
 */
final class BatchFolder implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BatchFolder.class);
  private static final String PREFIX = "combline-batch-";

  /** Closing any channel to a file frees the process's lock, so it must not open its own again. */
  private static final String OWN_PREFIX = PREFIX + UUID.randomUUID() + "-";

  private static final String LOCK = "lock";
  private static final FileAttribute<?> PRIVATE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

  private final Path root;
  private final FileChannel lock;

  private BatchFolder(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  static BatchFolder create() throws IOException {
    Path root = Files.createTempDirectory(OWN_PREFIX);
    BatchFolder folder =
        new BatchFolder(
            root,
            FileChannel.open(
                root.resolve(LOCK), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
    try {
      folder.lock.lock();
      folder.deleteAbandoned();
      Files.createDirectory(folder.files(), PRIVATE);
    } catch (IOException e) {
      folder.close();
      throw e;
    }
    return folder;
  }

  Path files() {
    return root.resolve("batch");
  }

  Path output() {
    return root.resolve("output");
  }

  private void deleteAbandoned() throws IOException {
    try (DirectoryStream<Path> all = Files.newDirectoryStream(root.resolve(".."), PREFIX + "*")) {
      for (Path other : all) {
        if (!other.getFileName().toString().startsWith(OWN_PREFIX) && isAbandoned(other)) {
          delete(other);
        }
      }
    }
  }

  /** A folder without a batch is new, and its process may not have taken the lock yet. */
  private boolean isAbandoned(Path other) {
    try (FileChannel channel = FileChannel.open(other.resolve(LOCK), StandardOpenOption.WRITE)) {
      return Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(root))
          && Files.exists(other.resolve(files().getFileName()))
          && channel.tryLock() != null;
    } catch (IOException e) {
      LOG.debug("{} is another user's, or is gone", other, e);
      return false;
    }
  }

  private static void delete(Path folder) {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.warn("Cannot delete {}: {}", folder, e.toString());
    }
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      delete(root);
    }
  }
}
