package io.combline.hdfs.control;

import io.combline.core.model.PauseReason;
import io.combline.core.spi.PauseFlag;
import io.combline.hdfs.io.SourceFolder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps the pause flag as an empty file, named {@code paused} or {@code removed}. */
public final class PauseFile implements PauseFlag {
  private final SourceFolder folder;

  public PauseFile(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public Optional<PauseReason> read() {
    List<String> names = folder.names("");
    return Stream.of(PauseReason.values()).filter(one -> names.contains(name(one))).findFirst();
  }

  @Override
  public void set(PauseReason reason) {
    folder.write(name(reason), out -> {});
  }

  @Override
  public void clear() {
    folder.delete(name(PauseReason.PAUSED));
    folder.delete(name(PauseReason.REMOVED));
  }

  @Override
  public void deleteSource() {
    // The commits go first, so that nobody reads what a crash leaves of the other files.
    folder.delete("backups");
    folder.delete("commits");
    folder.names("").stream()
        .filter(name -> !name.equals(name(PauseReason.REMOVED)))
        .forEach(folder::delete);
  }

  private static String name(PauseReason reason) {
    return switch (reason) {
      case PAUSED -> "paused";
      case REMOVED -> "removed";
    };
  }
}
