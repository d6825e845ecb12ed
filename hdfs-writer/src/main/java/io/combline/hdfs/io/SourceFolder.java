package io.combline.hdfs.io;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.util.Clock;
import io.combline.core.util.Parallel;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.security.SecureRandom;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One source's folder. It offers the operations of a {@link FileIO}, with the same paths, and turns
 * their failures into outside failures. It is also the module's only source of time and chance, so
 * that a test can control both.
 */
public final class SourceFolder {
  private static final Pattern NUMBERED = Pattern.compile("(\\d{1,18})\\.json");

  /** Reads an open file, which the caller closes. */
  public interface FileReader<T> {
    T read(SeekableInput in) throws IOException;
  }

  private interface Operation<T> {
    T run() throws IOException;
  }

  private interface Action {
    void run() throws IOException;
  }

  private final FileIO files;
  private final Clock clock;
  private final RandomGenerator random;

  public SourceFolder(FileIO files, Clock clock) {
    this(files, clock, new SecureRandom());
  }

  /**
   * @param random makes every {@link #uniqueName}. No two processes may share its seed
   */
  public SourceFolder(FileIO files, Clock clock, RandomGenerator random) {
    this.files = files;
    this.clock = clock;
    this.random = random;
  }

  public URI location() {
    return files.location();
  }

  /** The full address of a path, for messages. */
  public String address(String path) {
    return path.isEmpty() ? location().toString() : location() + "/" + path;
  }

  public Clock clock() {
    return clock;
  }

  /** Returns a random name in the form of a UUID. */
  public String uniqueName() {
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  /** Does file operations side by side, as far as this file system gains from that. */
  public <T, R> List<R> parallelMap(List<T> items, Function<T, R> operation) {
    return Parallel.map(items, files.threads(), operation::apply);
  }

  /** Works like {@link #parallelMap}, for operations without a result. */
  public <T> void parallelForEach(List<T> items, Consumer<T> operation) {
    Parallel.forEach(items, files.threads(), operation);
  }

  /** Returns the entries of a folder, or none if it does not exist. */
  public List<FileInfo> list(String folder) {
    return call("list", folder, () -> files.list(folder));
  }

  public List<String> names(String folder) {
    return list(folder).stream().map(FileInfo::name).toList();
  }

  /**
   * Whether neither an entry of a folder nor anything below it has changed since a time. In an
   * object store only files have a time.
   */
  public boolean isUnchangedSince(String folder, FileInfo entry, long millis) {
    String path = folder + "/" + entry.name();
    return entry.modifiedAtMillis() < millis
        && (!entry.isFolder()
            || list(path).stream().allMatch(below -> isUnchangedSince(path, below, millis)));
  }

  /** Returns the entries of a part or a segment that Hive reads. */
  public List<FileInfo> dataFiles(Folder place) {
    return list(place.path()).stream().filter(file -> !file.isHidden()).toList();
  }

  /** Returns the numbers of the files {@code <n>.json} in a folder, in ascending order. */
  public List<Long> numbered(String folder) {
    return List.copyOf(numberedFiles(folder).keySet());
  }

  /** Returns the files {@code <n>.json} in a folder, by number. */
  public NavigableMap<Long, FileInfo> numberedFiles(String folder) {
    NavigableMap<Long, FileInfo> byNumber = new TreeMap<>();
    for (FileInfo file : list(folder)) {
      Matcher name = NUMBERED.matcher(file.name());
      if (name.matches()) {
        byNumber.put(Long.valueOf(name.group(1)), file);
      }
    }
    return byNumber;
  }

  public Optional<FileInfo> status(String path) {
    return call("read", path, () -> files.status(path));
  }

  /** The result is empty if the file is missing. */
  public Optional<byte[]> read(String path) {
    return readIfExists(path, InputStream::readAllBytes);
  }

  /** The result is empty if the document is missing or damaged. */
  public <T> Optional<T> document(String path, Function<Members, T> parser) {
    return read(path).flatMap(bytes -> Document.read(bytes, address(path), parser));
  }

  /** The result is empty if the file is missing. */
  public <T> Optional<T> readIfExists(String path, FileReader<T> reader) {
    try (SeekableInput in = files.open(path)) {
      return Optional.of(reader.read(in));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", path, e);
    }
  }

  /** Reads a file that must exist. */
  public <T> T read(String path, FileReader<T> reader) {
    try (SeekableInput in = files.open(path)) {
      return reader.read(in);
    } catch (IOException e) {
      throw failure("read", path, e);
    }
  }

  /** Writes a file durably, and replaces any at that path. */
  public void write(String path, FileIO.Body body) {
    run("write", path, () -> files.write(path, body));
  }

  /** Begins a new file. The caller passes the stream's failures through {@link #failure}. */
  public OutputStream create(String path) throws IOException {
    return files.create(path);
  }

  /** Makes a file appear whole, or returns false if the path is taken. */
  public boolean putIfAbsent(String path, byte[] bytes) {
    String draft = path + "." + uniqueName() + ".draft";
    return call("write", path, () -> files.putIfAbsent(path, bytes, draft));
  }

  /** Returns the last step of a put-if-absent, as {@link FileIO#preparePut} does. */
  public BooleanSupplier preparePut(String path, byte[] bytes, String draft) {
    FileIO.PreparedPut put = call("write", draft, () -> files.preparePut(path, bytes, draft));
    return () -> call("write", path, put::putIfAbsent);
  }

  /** Renames a file, as {@link FileIO#moveIfAbsent} does. */
  public boolean moveIfAbsent(String from, String to) {
    return call("write", to, () -> files.moveIfAbsent(from, to));
  }

  /** Sets a file's modification time to now. */
  public void touch(String path) {
    run("write", path, () -> files.touch(path, clock.millis()));
  }

  public void revokeWorldAccess(String folder) {
    run("write", folder, () -> files.revokeWorldAccess(folder));
  }

  public void delete(String path) {
    run("delete", path, () -> files.delete(path));
  }

  /** Returns the error "Cannot (verb) (path)", with its cause and the likely fix. */
  public ComblineException failure(String verb, String path, Throwable cause) {
    return StorageErrors.failure(verb, address(path), cause);
  }

  private <T> T call(String verb, String path, Operation<T> operation) {
    try {
      return operation.run();
    } catch (IOException e) {
      throw failure(verb, path, e);
    }
  }

  private void run(String verb, String path, Action action) {
    try {
      action.run();
    } catch (IOException e) {
      throw failure(verb, path, e);
    }
  }
}
