package io.combline.hdfs;

import com.fasterxml.jackson.databind.node.TextNode;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import java.util.Map;

/** The tables that Hive has refused to publish, in {@code published/refused.json}, for status. */
public final class RefusedTables {
  private static final String PATH = "published/refused.json";

  private RefusedTables() {}

  /** Gives the causes by table id. */
  public static Map<Long, String> read(SourceFolder folder) {
    return folder
        .document(PATH, json -> json.map("causes", Long::valueOf, Members::text))
        .orElse(Map.of());
  }

  public static void write(SourceFolder folder, Map<Long, String> causes) {
    folder.delete(PATH);
    if (!causes.isEmpty()) {
      folder.create(
          PATH,
          Document.write(Document.object().set("causes", Document.map(causes, TextNode::new))));
    }
  }
}
