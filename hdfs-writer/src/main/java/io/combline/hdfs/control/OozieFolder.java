package io.combline.hdfs.control;

import io.combline.hdfs.io.SourceFolder;
import java.nio.charset.StandardCharsets;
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

  public void delete(String edition) {
    folder.delete(NAME + "/" + edition);
  }
}
