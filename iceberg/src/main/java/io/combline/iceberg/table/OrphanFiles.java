package io.combline.iceberg.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Deletes the files that Combline wrote for a commit that never happened. A file's name has the
 * sequence number that the table had when it was written. Once the table is past that number, no
 * commit can add the file, so no clock is needed to tell that it is an orphan.
 */
public final class OrphanFiles {
  private static final String MARK = "combline-";

  private OrphanFiles() {}

  static String prefix(String fileToken, long sequenceNumber) {
    return MARK + fileToken + "-" + sequenceNumber + "-";
  }

  /** Whether a folder has a file that no attempt to create a table has left there. */
  static boolean anyForeignIn(FileIO io, String folder) {
    return io.newInputFile(folder).exists()
        && list(io, folder)
            .map(OrphanFiles::nameOf)
            .anyMatch(name -> !name.startsWith(MARK) && !name.endsWith(".metadata.json"));
  }

  public static void delete(BaseTable table, String fileToken) {
    Pattern ours = Pattern.compile(Pattern.quote(MARK + fileToken) + "-(\\d{1,18})-.*");
    long sequenceNumber = table.operations().current().lastSequenceNumber();
    Map<String, String> orphans = new HashMap<>();
    list(table.io(), table.location())
        .forEach(
            location -> {
              Matcher name = ours.matcher(nameOf(location));
              if (name.matches() && Long.parseLong(name.group(1)) < sequenceNumber) {
                orphans.put(name.group(), location);
              }
            });
    forEachUsedFile(table, location -> orphans.remove(nameOf(location)));
    orphans.values().forEach(table.io()::deleteFile);
  }

  private static void forEachUsedFile(Table table, Consumer<String> used) {
    Set<String> seen = new HashSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      used.accept(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        if (seen.add(manifest.path())) {
          used.accept(manifest.path());
          forEachFile(table, manifest, used);
        }
      }
    }
  }

  private static void forEachFile(Table table, ManifestFile manifest, Consumer<String> used) {
    try (ManifestReader<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      files.forEach(file -> used.accept(file.location()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Stream<String> list(FileIO io, String folder) {
    return io instanceof SupportsPrefixOperations listing
        ? StreamSupport.stream(listing.listPrefix(folder + "/").spliterator(), false)
            .map(FileInfo::location)
        : Stream.empty();
  }

  private static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }
}
