package io.combline.hdfs.control;

import io.combline.hdfs.io.SourceFolder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Holds a source's Oozie applications. Each edition of the workflow definitions has a folder of its
 * own, {@code oozie/<edition>/}.
 */
public final class OozieFolder {
  public static final String NAME = "oozie";

  private final SourceFolder folder;

  public OozieFolder(SourceFolder folder) {
    this.folder = folder;
  }

  public List<String> editions() {
    return folder.names(NAME);
  }

  /** Leaves alone the files that are there, since a job may be reading them. */
  public void upload(String edition, Map<String, String> files) {
    files.forEach(
        (name, text) ->
            folder.putIfAbsent(
                NAME + "/" + edition + "/" + name, text.getBytes(StandardCharsets.UTF_8)));
  }

  /** Renews the time of that file in each edition where it is older, and says whether any was. */
  public boolean touchIfOlder(String file, Duration age) {
    long before = folder.clock().millis() - age.toMillis();
    List<String> old =
        editions().stream()
            .map(edition -> NAME + "/" + edition + "/" + file)
            .filter(
                path ->
                    folder.status(path).filter(one -> one.modifiedAtMillis() < before).isPresent())
            .toList();
    old.forEach(folder::touch);
    return !old.isEmpty();
  }

  public void delete(String edition) {
    folder.delete(NAME + "/" + edition);
  }
}
