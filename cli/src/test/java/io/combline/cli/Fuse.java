package io.combline.cli;

import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * Simulates the death of one owner. The owner runs until it takes a kind of step that no earlier
 * owner has died at. The fuse then cuts it off from HDFS and Hive, as if it had been killed there.
 */
final class Fuse {
  private static final Pattern STATEMENT =
      Pattern.compile("(CREATE|ALTER|DROP|INSERT)( [A-Z]+)+ [`\\w.]+( (ADD|DROP|SET|AS))?");

  private static final Pattern S3_WRITE = Pattern.compile("(PUT|DELETE) /\\w+(/\\S+)");

  private final Set<String> fatalSteps;
  private final Relay hive;
  final CompletableFuture<String> blown = new CompletableFuture<>();

  Fuse(Set<String> fatalSteps, Relay hive) {
    this.fatalSteps = fatalSteps;
    this.hive = hive;
    hive.up();
    hive.observe(
        sent -> {
          Matcher statement = STATEMENT.matcher(sent);
          if (statement.find()) {
            reach(statement.group().replaceAll("`\\w+_bank_\\w+`.`\\w+`", "a live view"));
          }
        });
  }

  /** The owner dies before the store gets a request, so a move can end after its copy. */
  void guard(Relay store) {
    store.up();
    blown.thenRun(store::down);
    store.observe(
        sent -> {
          Matcher request = S3_WRITE.matcher(sent);
          if (request.lookingAt() && !request.group(2).endsWith("/owner")) {
            reach(request.group(1) + " " + request.group(2).replace("%3D", "="));
          }
        });
  }

  private void reach(String step) {
    String kind =
        step.replaceAll("/tests/\\w+/\\w+/|s\\w{6}__", "")
            .replaceAll("[0-9a-f]{8}-[0-9a-f-]+|\\d+", "N");
    synchronized (fatalSteps) {
      if (!blown.isDone() && fatalSteps.add(kind)) {
        hive.down();
        blown.complete(kind);
      }
    }
  }

  private void failIfBlown() throws IOException {
    if (blown.isDone()) {
      throw new IOException("killed by the test");
    }
  }

  /** The step has had its effect, but the owner never learns that. */
  private <T> T after(String verb, Path path, T result) throws IOException {
    if (!path.getName().startsWith("owner")) {
      reach(verb + " " + path.toUri().getPath());
    }
    failIfBlown();
    return result;
  }

  FileSystem guard(FileSystem real) {
    return new FilterFileSystem(real) {
      @Override
      public FSDataOutputStream create(
          Path path,
          FsPermission permission,
          EnumSet<CreateFlag> flags,
          int buffer,
          short replicator,
          long blockSize,
          Progressable progress)
          throws IOException {
        failIfBlown();
        return after(
            "create",
            path,
            super.create(path, permission, flags, buffer, replicator, blockSize, progress));
      }

      @Override
      public boolean rename(Path from, Path to) throws IOException {
        failIfBlown();
        return after("rename to", to, super.rename(from, to));
      }

      @Override
      public boolean delete(Path path, boolean recursive) throws IOException {
        failIfBlown();
        return after("delete", path, super.delete(path, recursive));
      }

      @Override
      public FSDataInputStream open(Path path, int buffer) throws IOException {
        failIfBlown();
        return super.open(path, buffer);
      }

      @Override
      public FileStatus[] listStatus(Path path) throws IOException {
        failIfBlown();
        return super.listStatus(path);
      }

      @Override
      public void close() {}
    };
  }
}
