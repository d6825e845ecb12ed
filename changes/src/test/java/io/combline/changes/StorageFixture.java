package io.combline.changes;

import io.combline.core.model.Folder;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty source folder on the local disk. */
abstract class StorageFixture {
  @TempDir Path root;
  SourceFolder folder;
  private Storage storage;

  @BeforeEach
  void openStorage() {
    storage = Storage.open(root.toUri().toString());
    folder = storage.source("s");
  }

  @AfterEach
  void closeStorage() {
    storage.close();
  }

  Path pathOf(Folder place) {
    return root.resolve("s").resolve(place.path());
  }
}
