package io.combline.hdfs;

import io.combline.core.spi.DeposedException;
import io.combline.core.spi.Lease;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;

/** Says that some process is at work on a source. It only saves effort: commits do the fencing. */
public final class LeaseFile implements Lease {
  private static final String NAME = "owner";
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final SourceFolder folder;
  private final byte[] token =
      ("pid " + ProcessHandle.current().pid() + " " + UUID.randomUUID() + "\n")
          .getBytes(StandardCharsets.UTF_8);
  private long seenTime = -1;
  private long seenAtNanos;

  public LeaseFile(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public boolean tryAcquire() {
    Optional<Long> time = folder.status(NAME).map(FileStatus::getModificationTime);
    if (time.isPresent()) {
      // Only movement counts, since the owner's clock may differ from ours.
      if (time.get() != seenTime) {
        seenTime = time.get();
        seenAtNanos = System.nanoTime();
      }
      if (System.nanoTime() - seenAtNanos < PATIENCE.toNanos()) {
        return false;
      }
      folder.delete(NAME);
    }
    return folder.create(NAME, token);
  }

  @Override
  public void renew() {
    if (!folder.read(NAME).map(this::ours).orElseGet(() -> folder.create(NAME, token))) {
      throw new DeposedException(folder.location());
    }
    folder.attempt(
        "write",
        NAME,
        path -> {
          folder.fileSystem().setTimes(path, System.currentTimeMillis(), -1);
          return true;
        });
  }

  @Override
  public void release() {
    if (folder.read(NAME).filter(this::ours).isPresent()) {
      folder.delete(NAME);
    }
  }

  private boolean ours(byte[] content) {
    return Arrays.equals(content, token);
  }
}
