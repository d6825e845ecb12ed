package io.combline.hdfs.io;

import io.combline.core.ComblineException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsCreateModes;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/**
 * A folder on HDFS or on a local disk. A put-if-absent writes a draft and renames it, since a
 * rename on HDFS is atomic and refuses to overwrite.
 */
public final class HadoopFileIO implements FileIO {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Most operations only wait for the NameNode or a disk, so this may exceed the cores. */
  private static final int THREADS = 8;

  private final FileSystem fileSystem;
  private final Path root;
  private volatile boolean rootExists;

  public HadoopFileIO(FileSystem fileSystem, Path root) {
    this.fileSystem = fileSystem;
    this.root = root;
  }

  @Override
  public URI location() {
    return root.toUri();
  }

  @Override
  public int threads() {
    return THREADS;
  }

  @Override
  public List<FileInfo> list(String folder) throws IOException {
    return statuses(folder).stream().map(HadoopFileIO::info).toList();
  }

  private List<FileStatus> statuses(String folder) throws IOException {
    try {
      return List.of(fileSystem.listStatus(resolve(folder)));
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  @Override
  public Optional<FileInfo> status(String path) throws IOException {
    try {
      return Optional.of(info(fileSystem.getFileStatus(resolve(path))));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  private static FileInfo info(FileStatus file) {
    return new FileInfo(
        file.getPath().getName(), file.isDirectory(), file.getLen(), file.getModificationTime());
  }

  @Override
  public SeekableInput open(String path) throws IOException {
    return new HadoopStreams.Input(fileSystem.open(resolve(path)));
  }

  @Override
  public void write(String path, Body body) throws IOException {
    try (FSDataOutputStream out = createReplicated(path, true)) {
      body.writeTo(out);
      out.hsync();
    } catch (FSError e) {
      // The local file system reports a full disk as an Error.
      throw new IOException(e);
    }
  }

  @Override
  public OutputStream create(String path) throws IOException {
    return new HadoopStreams.DurableOutput(createReplicated(path, false));
  }

  /**
   * HDFS cannot force an erasure-coded file to disk, so this overrides the folder's policy. ViewFS
   * drops that request, and an erasure-coded folder is then refused.
   */
  private FSDataOutputStream createReplicated(String path, boolean overwrite) throws IOException {
    createRoot();
    Path file = resolve(path);
    // An hsync reaches only the last block of a file, and SYNC_BLOCK covers the earlier ones.
    EnumSet<CreateFlag> flags =
        EnumSet.of(CreateFlag.CREATE, CreateFlag.SHOULD_REPLICATE, CreateFlag.SYNC_BLOCK);
    if (overwrite) {
      flags.add(CreateFlag.OVERWRITE);
    }
    FSDataOutputStream out =
        fileSystem.create(
            file,
            FsCreateModes.applyUMask(
                FsPermission.getFileDefault(), FsPermission.getUMask(fileSystem.getConf())),
            flags,
            BUFFER_BYTES,
            fileSystem.getDefaultReplication(file),
            fileSystem.getDefaultBlockSize(file),
            null);
    if (!out.hasCapability(StreamCapabilities.HSYNC)) {
      out.close();
      delete(path);
      throw ComblineException.user(
          """
          Cannot write to %s: its files cannot be forced to disk, so a power cut could lose commits.
          Give storage an hdfs:// URL. Or, if the folder is erasure-coded, run: hdfs ec -setPolicy -replicate -path <its folder on HDFS>\
          """
              .formatted(root));
    }
    return out;
  }

  /** Closing the root to others also protects the files that Hive writes with its own umask. */
  private void createRoot() throws IOException {
    if (!rootExists) {
      rootExists =
          fileSystem.mkdirs(root, new FsPermission(FsAction.ALL, FsAction.ALL, FsAction.NONE));
    }
  }

  @Override
  public boolean putIfAbsent(String path, byte[] bytes, String draft) throws IOException {
    PreparedPut put;
    try {
      put = preparePut(path, bytes, draft);
    } catch (IOException e) {
      // On a full disk, each try would otherwise leave another draft.
      delete(draft);
      throw e;
    }
    boolean won = put.putIfAbsent();
    if (!won) {
      delete(draft);
    }
    return won;
  }

  @Override
  public PreparedPut preparePut(String path, byte[] bytes, String draft) throws IOException {
    write(draft, out -> out.write(bytes));
    return () -> moveIfAbsent(draft, path);
  }

  @Override
  public boolean moveIfAbsent(String from, String to) throws IOException {
    Path source = resolve(from);
    Path target = resolve(to);
    // The folder is usually there. If it is not, HDFS refuses the rename and changes nothing.
    if (fileSystem instanceof DistributedFileSystem && fileSystem.rename(source, target)) {
      return true;
    }
    fileSystem.mkdirs(target.getParent());
    if (!(fileSystem instanceof RawLocalFileSystem local)) {
      return fileSystem.rename(source, target);
    }
    // A local rename would overwrite the target, but a hard link never does.
    try {
      Files.createLink(local.pathToFile(target).toPath(), local.pathToFile(source).toPath());
    } catch (FileAlreadyExistsException | NoSuchFileException e) {
      return false;
    }
    fileSystem.delete(source, false);
    return true;
  }

  @Override
  public void delete(String path) throws IOException {
    fileSystem.delete(resolve(path), true);
  }

  @Override
  public void touch(String path, long millis) throws IOException {
    fileSystem.setTimes(resolve(path), millis, -1);
  }

  @Override
  public void revokeWorldAccess(String folder) throws IOException {
    for (FileStatus file : statuses(folder)) {
      // Hive deletes its hidden work folder in the background, even after its statement has ended.
      if (file.isDirectory() && info(file).isHidden()) {
        continue;
      }
      FsPermission old = file.getPermission();
      // Only a file's owner may change its permissions.
      if (old.getOtherAction() != FsAction.NONE && file.getOwner().equals(Kerberos.user())) {
        fileSystem.setPermission(
            file.getPath(),
            new FsPermission(old.getUserAction(), old.getGroupAction(), FsAction.NONE));
      }
    }
  }

  private Path resolve(String path) {
    return path.isEmpty() ? root : new Path(root, path);
  }
}
