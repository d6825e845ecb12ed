package io.combline.hdfs;

import io.combline.core.Folder;
import io.combline.core.RowSink;
import io.combline.core.Version;
import java.io.InputStream;
import java.util.Optional;

/** The lines that one finished commit staged. */
public final class StagedChanges {
  private final SourceFolder folder;
  private final Manifest manifest;

  private StagedChanges(SourceFolder folder, Manifest manifest) {
    this.folder = folder;
    this.manifest = manifest;
  }

  /** Empty if the commit is no longer kept. */
  public static Optional<StagedChanges> of(SourceFolder folder, long commit) {
    return new CommitLog(folder).manifest(commit).map(found -> new StagedChanges(folder, found));
  }

  /** Gives the sink one table version's lines. False if they were merged and cleaned up. */
  public boolean read(long tableId, Version version, RowSink sink) {
    String prefix = Folder.version(tableId, version.number()).stagingPath() + "/";
    return manifest.files().stream()
        .filter(file -> file.startsWith(prefix))
        .allMatch(file -> read(file, version, sink));
  }

  private boolean read(String file, Version version, RowSink sink) {
    return folder
        .ifExists(
            file,
            path -> {
              try (InputStream in = folder.fileSystem().open(path)) {
                StagingReader.read(
                    in, version.schema(), row -> StagingReader.push(row, version.schema(), sink));
              }
              return true;
            })
        .isPresent();
  }
}
