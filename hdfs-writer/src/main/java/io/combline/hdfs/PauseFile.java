package io.combline.hdfs;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An empty file, {@code paused} or {@code removed}, that keeps every owner away from a source. */
public final class PauseFile {
  /** Why a source is not followed. The file has this name. */
  public enum Reason {
    REMOVED("removed"),
    PAUSED("paused");

    private final String file;

    Reason(String file) {
      this.file = file;
    }

    @Override
    public String toString() {
      return file;
    }
  }

  private final SourceFolder folder;

  public PauseFile(SourceFolder folder) {
    this.folder = folder;
  }

  public Optional<Reason> read() {
    List<String> names = folder.names(".");
    return Stream.of(Reason.values()).filter(reason -> names.contains(reason.file)).findFirst();
  }

  public void write(Reason reason) {
    folder.write(reason.file, out -> {});
  }

  public void delete() {
    folder.delete(Reason.PAUSED.file);
    folder.delete(Reason.REMOVED.file);
  }

  /** Deletes all else that the source has in storage. */
  public void deleteAllElse() {
    // Without commits, whatever a crash leaves of the rest is never read.
    folder.delete("backups");
    folder.delete("commits");
    folder.names(".").stream()
        .filter(name -> !name.equals(Reason.REMOVED.file))
        .forEach(folder::delete);
  }
}
