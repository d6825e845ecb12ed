package io.combline.hdfs;

import io.combline.core.model.Folder;
import io.combline.hdfs.io.SourceFolder;
import java.nio.charset.StandardCharsets;

/**
 * Takes the place of deleted files that an abandoned view may still read. Hive reads a missing
 * folder as an empty one, so that view would silently lack rows. A tombstone is neither gzip nor
 * Parquet, so the query fails instead.
 */
final class Tombstones {
  private static final String NAME = "combline-no-longer-keeps-this-view.gz";
  private static final byte[] TEXT =
      "This source's config has `hive: none`, and the files that were here are deleted.\n"
          .getBytes(StandardCharsets.UTF_8);

  private final SourceFolder folder;

  Tombstones(SourceFolder folder) {
    this.folder = folder;
  }

  /** The tombstone comes first, so that no query sees only some of the files. */
  void replaceFilesOf(Folder place) {
    folder.write(place.path() + "/" + NAME, out -> out.write(TEXT));
    folder.names(place.path()).stream()
        .filter(name -> !name.equals(NAME))
        .forEach(name -> folder.delete(place.path() + "/" + name));
  }

  boolean isIn(Folder place) {
    return folder.status(place.path() + "/" + NAME).isPresent();
  }
}
