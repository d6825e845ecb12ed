package io.combline.hdfs;

import io.combline.hdfs.io.FileIO;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SeekableInput;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Passes each operation on, notes it as "verb path", and can make it fail. */
final class RecordingFileIO implements FileIO {
  final List<String> operations = new ArrayList<>();

  /** Each of these operations has its effect, and then fails once. */
  final Set<String> failures = new HashSet<>();

  private final FileIO real;

  RecordingFileIO(FileIO real) {
    this.real = real;
  }

  List<String> operationsLike(String prefix) {
    return operations.stream().filter(one -> one.startsWith(prefix)).toList();
  }

  private void note(String operation) throws IOException {
    operations.add(operation);
    if (failures.remove(operation)) {
      throw new IOException("timed out");
    }
  }

  @Override
  public URI location() {
    return real.location();
  }

  @Override
  public int threads() {
    return 1;
  }

  @Override
  public List<FileInfo> list(String folder) throws IOException {
    note("list " + folder);
    return real.list(folder);
  }

  @Override
  public Optional<FileInfo> status(String path) throws IOException {
    note("status " + path);
    return real.status(path);
  }

  @Override
  public SeekableInput open(String path) throws IOException {
    note("open " + path);
    return real.open(path);
  }

  @Override
  public void write(String path, Body body) throws IOException {
    real.write(path, body);
    note("write " + path);
  }

  @Override
  public OutputStream create(String path) throws IOException {
    note("create " + path);
    return real.create(path);
  }

  /** Since {@link #preparePut} is not passed on, a put can be repeated as on an object store. */
  @Override
  public boolean putIfAbsent(String path, byte[] bytes, String draft) throws IOException {
    boolean won = real.putIfAbsent(path, bytes, draft);
    note("put " + path);
    return won;
  }

  @Override
  public boolean moveIfAbsent(String from, String to) throws IOException {
    boolean moved = real.moveIfAbsent(from, to);
    note("move " + to);
    return moved;
  }

  @Override
  public void delete(String path) throws IOException {
    real.delete(path);
    note("delete " + path);
  }

  @Override
  public void touch(String path, long millis) throws IOException {
    real.touch(path, millis);
    note("touch " + path);
  }
}
