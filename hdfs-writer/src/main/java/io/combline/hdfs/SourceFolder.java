package io.combline.hdfs;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;

/** File operations on paths relative to one source's folder. Failures are outside failures. */
public final class SourceFolder {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final Pattern NUMBERED = Pattern.compile("\\d{1,18}\\.json");

  /** Produces a file's bytes. */
  interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Something done with a file. */
  interface Operation<T> {
    T on(Path path) throws IOException;
  }

  private final FileSystem fileSystem;
  private final Path root;
  private volatile boolean made;

  SourceFolder(FileSystem fileSystem, Path root) {
    this.fileSystem = fileSystem;
    this.root = root;
  }

  public URI location() {
    return root.toUri();
  }

  FileSystem fileSystem() {
    return fileSystem;
  }

  <T> T attempt(String verb, String name, Operation<T> operation) {
    Path path = new Path(root, name);
    try {
      return operation.on(path);
    } catch (IOException | FSError e) {
      // The local file system reports a full disk as an Error.
      throw failure(verb, path, e);
    }
  }

  static Throwable rootCause(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure : rootCause(cause);
  }

  static ComblineException failure(String verb, Object path, Throwable cause) {
    String reason = String.valueOf(rootCause(cause).getMessage()).lines().findFirst().orElse("");
    return ComblineException.outside(
        "Cannot %s %s: %s\n%s"
            .formatted(
                verb,
                path,
                reason.replaceFirst(";? For more details see.*", ""),
                fix(cause.toString())),
        cause);
  }

  private static String fix(String failure) {
    if (failure.matches(
        "(?s).*(GSS initiate|cannot authenticate|authentication is not enabled).*")) {
      return Kerberos.FIX;
    }
    if (failure.matches(
        "(?s).*(No space left|QuotaExceeded|quota exceeded|could only be written to).*")) {
      return "Free some space in the storage, or raise its quota. Nothing is lost.";
    }
    return failure.contains("Permission denied")
        ? "Run `combline check` for the permissions that it needs."
        : "Check that the file system is up and that storage names it.";
  }

  /** The entries of a folder; none if it does not exist. */
  List<FileStatus> list(String folder) {
    return attempt(
        "list",
        folder,
        path -> {
          try {
            return List.of(fileSystem.listStatus(path));
          } catch (FileNotFoundException e) {
            return List.of();
          }
        });
  }

  List<String> names(String folder) {
    return list(folder).stream().map(entry -> entry.getPath().getName()).toList();
  }

  /** The entries of a part or segment that Hive reads, which leaves out the hidden names. */
  List<FileStatus> dataFiles(Folder place) {
    return list(place.path()).stream().filter(file -> !isHidden(file.getPath().getName())).toList();
  }

  static boolean isHidden(String name) {
    return name.startsWith("_") || name.startsWith(".");
  }

  /** The numbers of the files {@code <n>.json} in a folder, in order. */
  List<Long> numbered(String folder) {
    return names(folder).stream()
        .filter(NUMBERED.asMatchPredicate())
        .map(name -> Long.parseLong(name.substring(0, name.indexOf('.'))))
        .sorted()
        .toList();
  }

  Optional<FileStatus> status(String name) {
    return ifExists(name, fileSystem::getFileStatus);
  }

  Optional<byte[]> read(String name) {
    return ifExists(
        name,
        path -> {
          try (InputStream in = fileSystem.open(path)) {
            return in.readAllBytes();
          }
        });
  }

  /** Empty if the document is missing or damaged. */
  <T> Optional<T> document(String name, Function<Members, T> parser) {
    return read(name).flatMap(bytes -> Document.read(bytes, location() + "/" + name, parser));
  }

  <T> Optional<T> ifExists(String name, Operation<T> operation) {
    return attempt(
        "read",
        name,
        path -> {
          try {
            return Optional.of(operation.on(path));
          } catch (FileNotFoundException e) {
            return Optional.empty();
          }
        });
  }

  /** Writes a file through to disk, in place of any that is there. */
  void write(String name, Body body) {
    attempt(
        "write",
        name,
        path -> {
          if (!made) {
            // Keeps others from all below, also from files that Hive writes with its own umask.
            made =
                fileSystem.mkdirs(
                    root, new FsPermission(FsAction.ALL, FsAction.ALL, FsAction.NONE));
          }
          try (FSDataOutputStream out = fileSystem.create(path, true, BUFFER_BYTES)) {
            body.writeTo(out);
            out.hsync();
          }
          return true;
        });
  }

  /** Makes a file appear whole, or returns false if there is one of that name. */
  boolean create(String name, byte[] bytes) {
    String draft = name + "." + UUID.randomUUID() + ".draft";
    try {
      write(draft, out -> out.write(bytes));
    } catch (ComblineException e) {
      // On a full disk each try would leave another draft.
      delete(draft);
      throw e;
    }
    boolean created = move(draft, name);
    if (!created) {
      delete(draft);
    }
    return created;
  }

  /** Renames a file atomically. False if it is missing or the new name is taken. */
  boolean move(String from, String to) {
    Path source = new Path(root, from);
    return attempt(
        "write",
        to,
        target -> {
          fileSystem.mkdirs(target.getParent());
          if (!(fileSystem instanceof RawLocalFileSystem local)) {
            return fileSystem.rename(source, target);
          }
          // A local rename would overwrite; a link never does.
          try {
            Files.createLink(local.pathToFile(target).toPath(), local.pathToFile(source).toPath());
          } catch (FileAlreadyExistsException | NoSuchFileException e) {
            return false;
          }
          fileSystem.delete(source, false);
          return true;
        });
  }

  /** Only a file's owner can. */
  void revokeWorldAccess(FileStatus file) {
    FsPermission old = file.getPermission();
    attempt(
        "write",
        file.getPath().toUri().getPath(),
        path -> {
          if (old.getOtherAction() != FsAction.NONE && file.getOwner().equals(Kerberos.user())) {
            fileSystem.setPermission(
                path, new FsPermission(old.getUserAction(), old.getGroupAction(), FsAction.NONE));
          }
          return true;
        });
  }

  void delete(String name) {
    attempt("delete", name, path -> fileSystem.delete(path, true));
  }
}
