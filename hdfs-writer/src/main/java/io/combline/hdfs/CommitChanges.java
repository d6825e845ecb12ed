package io.combline.hdfs;

import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.format.Manifest;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.hdfs.staging.StagingReader;
import java.util.Optional;

/** The lines that one finished commit staged. */
public final class CommitChanges {
  private final SourceFolder folder;
  private final Manifest manifest;

  private CommitChanges(SourceFolder folder, Manifest manifest) {
    this.folder = folder;
    this.manifest = manifest;
  }

  /** The result is empty if the commit is no longer kept. */
  public static Optional<CommitChanges> of(SourceFolder folder, long commit) {
    return new ManifestLog(folder).manifest(commit).map(found -> new CommitChanges(folder, found));
  }

  /** Gives the sink one table version's lines. Returns false if they are gone or damaged. */
  public boolean read(long tableId, SchemaVersion version, RowSink sink) {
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
