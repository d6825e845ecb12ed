package io.combline.hdfs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.Folder;
import io.combline.hdfs.format.ContentParser;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Faults that some process has noticed and the owner has yet to act on, in {@code faults/}. */
public final class FaultReports {
  private static final String FOLDER = "faults/";

  /**
   * @param folder the part or segment that is damaged; null if the source's log lacks changes
   * @param cause a phrase for the user
   */
  public record Report(@Nullable Folder folder, String cause) {}

  private final SourceFolder folder;

  public FaultReports(SourceFolder folder) {
    this.folder = folder;
  }

  /** Posting the same report again adds nothing. */
  public void post(Report report) {
    ObjectNode json = Document.object().put("cause", report.cause());
    Document.putIfPresent(json, "folder", report.folder(), ContentParser::write);
    folder.create(path(report), Document.write(json));
  }

  public List<Report> all() {
    return folder.names(FOLDER).stream()
        .filter(name -> name.endsWith(".json"))
        .flatMap(name -> folder.document(FOLDER + name, FaultReports::parse).stream())
        .toList();
  }

  private static Report parse(Members json) {
    return new Report(json.orNull("folder", ContentParser::folder), json.text("cause"));
  }

  /** For when its consequences are committed. */
  public void remove(Report report) {
    folder.delete(path(report));
  }

  private static String path(Report report) {
    Folder damaged = report.folder();
    return FOLDER + (damaged == null ? "log" : damaged.path().replaceAll("\\W", "-")) + ".json";
  }
}
