package io.combline.hdfs.control;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import io.combline.hdfs.io.SourceFolder;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A document that is replaced without a moment in which readers find none. Each version is a file
 * {@code <n>.json} in one folder, and the highest number counts.
 */
record NewestDocument(SourceFolder folder, String directory) {
  private static final int TRIES = 3;

  <T> Optional<T> read(Function<Members, T> parser) {
    // The writer may replace the file between the listing and the read.
    for (int tries = 0; tries < TRIES; tries++) {
      Optional<Long> newest = folder.numbered(directory).stream().max(Long::compare);
      Optional<T> document = newest.flatMap(number -> folder.document(path(number), parser));
      if (document.isPresent()) {
        return document;
      }
    }
    return Optional.empty();
  }

  void replace(ObjectNode members) {
    replaceUnless(members, stored -> false);
  }

  /**
   * @param isNewer says whether the stored version should stay
   */
  void replaceUnless(ObjectNode members, Predicate<Members> isNewer) {
    List<Long> older = folder.numbered(directory);
    long newest = older.stream().max(Long::compare).orElse(0L);
    if (!folder.document(path(newest), isNewer::test).orElse(false)) {
      folder.putIfAbsent(path(newest + 1), Document.write(members));
      older.forEach(number -> folder.delete(path(number)));
    }
  }

  private String path(long number) {
    return directory + "/" + number + ".json";
  }
}
