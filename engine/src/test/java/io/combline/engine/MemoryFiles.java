package io.combline.engine;

import io.combline.core.util.Clock;
import io.combline.hdfs.io.FileInfo;
import java.io.FileNotFoundException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The files of the simulated storage. A folder exists while it has a file. */
final class MemoryFiles {
  /** A file's bytes never change, so its lines are split only once. */
  static final class File {
    final byte[] bytes;
    private long modifiedAtMillis;
    private List<String[]> lines;

    File(byte[] bytes, long modifiedAtMillis) {
      this.bytes = bytes;
      this.modifiedAtMillis = modifiedAtMillis;
    }

    List<String[]> lines() {
      if (lines == null) {
        lines =
            new String(bytes, StandardCharsets.UTF_8)
                .lines()
                .map(line -> line.split("\1", -1))
                .toList();
      }
      return lines;
    }
  }

  private final NavigableMap<String, File> files = new TreeMap<>();
  private final Clock clock;
  private long tableChanges;

  MemoryFiles(Clock clock) {
    this.clock = clock;
  }

  /** This count moves whenever a file of a table comes or goes. */
  long tableChanges() {
    return tableChanges;
  }

  File get(String path) {
    return files.get(path);
  }

  /** The files at any depth below a folder, by their whole paths. */
  NavigableMap<String, File> below(String folder) {
    String prefix = prefix(folder);
    return files.subMap(prefix, true, prefix + Character.MAX_VALUE, false);
  }

  private static String prefix(String folder) {
    if (folder.isEmpty() || folder.equals(".")) {
      return "";
    }
    return folder.endsWith("/") ? folder : folder + "/";
  }

  List<FileInfo> list(String folder) {
    String prefix = prefix(folder);
    List<FileInfo> entries = new ArrayList<>();
    Map.Entry<String, File> next = files.ceilingEntry(prefix);
    while (next != null && next.getKey().startsWith(prefix)) {
      String path = next.getKey();
      int slash = path.indexOf('/', prefix.length());
      entries.add(slash < 0 ? describe(path, next.getValue()) : folder(path.substring(0, slash)));
      next =
          files.higherEntry(slash < 0 ? path : path.substring(0, slash + 1) + Character.MAX_VALUE);
    }
    return entries;
  }

  Optional<FileInfo> status(String path) {
    File file = files.get(path);
    if (file != null) {
      return Optional.of(describe(path, file));
    }
    return below(path).isEmpty() ? Optional.empty() : Optional.of(folder(path));
  }

  private static FileInfo describe(String path, File file) {
    return new FileInfo(name(path), false, file.bytes.length, file.modifiedAtMillis);
  }

  private static FileInfo folder(String path) {
    return new FileInfo(name(path), true, 0, 0);
  }

  private static String name(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  void put(String path, byte[] bytes) {
    changed(path);
    files.put(path, new File(bytes, clock.millis()));
  }

  boolean moveIfAbsent(String from, String to) {
    if (!files.containsKey(from) || files.containsKey(to)) {
      return false;
    }
    changed(to);
    files.put(to, files.remove(from));
    return true;
  }

  void delete(String path) {
    changed(path);
    files.remove(path);
    below(path).clear();
  }

  void touch(String path, long millis) throws FileNotFoundException {
    require(path).modifiedAtMillis = millis;
  }

  File require(String path) throws FileNotFoundException {
    File file = files.get(path);
    if (file == null) {
      throw new FileNotFoundException(path);
    }
    return file;
  }

  private void changed(String path) {
    tableChanges += path.startsWith("tables") ? 1 : 0;
  }
}
