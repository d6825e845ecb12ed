package io.combline.hdfs;

import io.combline.core.RowSink;
import io.combline.core.TableSchema;
import io.combline.core.Version;
import io.combline.hdfs.format.Manifest;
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

  /** Gives the sink one table version's lines. False if they were cleaned up, or are damaged. */
  public boolean read(long tableId, Version version, RowSink sink) {
    TableSchema schema = version.schema();
    DataFiles.Reader reader =
        in -> StagingReader.read(in, schema, row -> StagingReader.push(row, schema, sink));
    return manifest.files().stream()
        .filter(
            file ->
                file.segment().tableId() == tableId && file.segment().version() == version.number())
        .allMatch(file -> new DataFiles(folder).readIfKept(file, reader));
  }
}
