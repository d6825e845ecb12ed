package io.combline.hdfs.io;

import static org.apache.hadoop.fs.Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE;
import static org.apache.hadoop.fs.Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE_ETAG;

import io.combline.core.ComblineException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.AWSUnsupportedFeatureException;
import org.apache.hadoop.fs.s3a.RemoteFileChangedException;

/**
 * A folder in an S3 bucket. An object appears whole or not at all, so a put-if-absent is one
 * conditional write. Some stores ignore the condition, so nothing is written until this one has
 * refused a second create.
 */
final class S3FileIO implements FileIO {
  static final String SCHEME = "s3a";

  /** Each operation waits for several round trips, and none for the processor. */
  private static final int THREADS = 16;

  private final FileSystem fileSystem;
  private final Path root;
  private final FileIO common;
  private final AtomicBoolean proven;

  /**
   * @param proven whether the store has refused a second create, in any of its folders
   */
  S3FileIO(FileSystem fileSystem, Path root, AtomicBoolean proven) {
    this.proven = proven;
    this.fileSystem = fileSystem;
    this.root = root;
    this.common = new HadoopFileIO(fileSystem, root);
  }

  @Override
  public URI location() {
    return common.location();
  }

  @Override
  public int threads() {
    return THREADS;
  }

  @Override
  public List<FileInfo> list(String folder) throws IOException {
    return common.list(folder).stream().map(S3FileIO::withoutFolderTime).toList();
  }

  @Override
  public Optional<FileInfo> status(String path) throws IOException {
    return common.status(path).map(S3FileIO::withoutFolderTime);
  }

  /** A folder is only a prefix, for which Hadoop reports the present time. */
  private static FileInfo withoutFolderTime(FileInfo entry) {
    return entry.isFolder() ? new FileInfo(entry.name(), true, 0, 0) : entry;
  }

  @Override
  public SeekableInput open(String path) throws IOException {
    return common.open(path);
  }

  @Override
  public void write(String path, Body body) throws IOException {
    requireConditionalWrites();
    // This skips the request that tests whether the path is a folder.
    upload(begin(path, "fs.s3a.create.performance", "true"), body);
  }

  /** If the path is taken, it is closing the stream that fails. */
  @Override
  public OutputStream create(String path) throws IOException {
    requireConditionalWrites();
    return createIfAbsent(path);
  }

  @Override
  public boolean putIfAbsent(String path, byte[] bytes, String draft) throws IOException {
    requireConditionalWrites();
    return put(createIfAbsent(path), bytes);
  }

  /** The store copies the object, and the old one is then deleted. */
  @Override
  public boolean moveIfAbsent(String from, String to) throws IOException {
    try {
      return fileSystem.rename(resolve(from), resolve(to));
    } catch (FileNotFoundException | FileAlreadyExistsException e) {
      return false;
    }
  }

  @Override
  public void delete(String path) throws IOException {
    common.delete(path);
  }

  /**
   * An object's time is that of its upload, so this uploads its bytes again. It leaves alone an
   * object that someone has replaced meanwhile.
   */
  @Override
  public void touch(String path, long millis) throws IOException {
    String etag = ((EtagSource) fileSystem.getFileStatus(resolve(path))).getEtag();
    try (InputStream in = open(path)) {
      byte[] bytes = in.readAllBytes();
      put(begin(path, FS_OPTION_CREATE_CONDITIONAL_OVERWRITE_ETAG, etag), bytes);
    }
  }

  /** Throws unless the store refuses to create one object twice. It leaves nothing behind. */
  void requireConditionalWrites() throws IOException {
    if (proven.get()) {
      return;
    }
    String probe = ".probe-" + UUID.randomUUID();
    boolean refused;
    try {
      // The first put may also be refused, if its answer was lost and the client repeated it.
      put(createIfAbsent(probe), new byte[] {1});
      refused = !put(createIfAbsent(probe), new byte[] {2});
    } catch (AWSUnsupportedFeatureException e) {
      throw withoutConditionalWrites();
    }
    // An ordinary delete would leave a marker for the empty folder.
    try (var delete = fileSystem.createBulkDelete(root)) {
      delete.bulkDelete(List.of(resolve(probe)));
    }
    if (!refused) {
      throw withoutConditionalWrites();
    }
    proven.set(true);
  }

  private ComblineException withoutConditionalWrites() {
    return ComblineException.user(
        """
        Cannot store files in %s: the store does not refuse a second create of an object, so two processes could both make the same commit.
        Use a store that honours `If-None-Match: *` on a PUT, or upgrade this one.\
        """
            .formatted(root));
  }

  private FSDataOutputStream createIfAbsent(String path) throws IOException {
    return begin(path, FS_OPTION_CREATE_CONDITIONAL_OVERWRITE, "true");
  }

  private FSDataOutputStream begin(String path, String option, String value) throws IOException {
    FSDataOutputStreamBuilder<?, ?> builder = fileSystem.createFile(resolve(path));
    return builder.must(option, value).build();
  }

  /** Returns false if the store finds that the stream's condition does not hold. */
  private static boolean put(FSDataOutputStream out, byte[] bytes) throws IOException {
    try {
      upload(out, stream -> stream.write(bytes));
      return true;
    } catch (RemoteFileChangedException e) {
      return false;
    }
  }

  /** Closing the stream after a failure would make an object of the bytes so far. */
  private static void upload(FSDataOutputStream out, Body body) throws IOException {
    try {
      body.writeTo(out);
    } catch (IOException | RuntimeException | Error e) {
      out.abort();
      throw e;
    }
    out.close();
  }

  private Path resolve(String path) {
    return new Path(root, path);
  }
}
