package io.combline.hdfs.control;

import io.combline.core.spi.DeposedException;
import io.combline.core.spi.Lease;
import io.combline.core.util.ThisProcess;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SourceFolder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/**
 * The lease as the file {@code owner}, which holds a token of its holder, who touches it to renew
 * it. The lease only saves effort, since commits do the fencing.
 */
public final class LeaseFile implements Lease {
  private static final String NAME = "owner";
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  /** This is longer than the timeout, to allow for clocks that differ. */
  private static final Duration SHOWN_AS_LIVE = Duration.ofSeconds(15);

  private final SourceFolder folder;
  private final byte[] token;
  private long seenModifiedAtMillis = -1;
  private long seenAtNanos;

  public LeaseFile(SourceFolder folder) {
    this.folder = folder;
    this.token =
        (ThisProcess.NAME + " " + folder.uniqueName() + "\n").getBytes(StandardCharsets.UTF_8);
  }

  /** Names the holder, if it has renewed the lease lately by our own clock. */
  static Optional<String> liveHolder(SourceFolder folder) {
    long horizon = folder.clock().millis() - SHOWN_AS_LIVE.toMillis();
    return folder
        .status(NAME)
        .filter(file -> file.modifiedAtMillis() >= horizon)
        .flatMap(file -> folder.read(NAME))
        .map(token -> new String(token, StandardCharsets.UTF_8).strip().replaceFirst(" \\S+$", ""));
  }

  @Override
  public boolean tryAcquire() {
    Optional<Long> time = folder.status(NAME).map(FileInfo::modifiedAtMillis);
    if (time.isPresent()) {
      // We only watch whether the file's time changes, since the owner's clock may differ from
      // ours.
      if (time.get() != seenModifiedAtMillis) {
        seenModifiedAtMillis = time.get();
        seenAtNanos = folder.clock().nanos();
      }
      if (!folder.clock().hasElapsed(TIMEOUT, seenAtNanos)) {
        return false;
      }
      folder.delete(NAME);
    }
    return folder.putIfAbsent(NAME, token);
  }

  @Override
  public void renew() {
    if (!folder.read(NAME).map(this::ours).orElseGet(() -> folder.putIfAbsent(NAME, token))) {
      throw new DeposedException(folder.location());
    }
    folder.touch(NAME);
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
