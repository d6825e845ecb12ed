package io.combline.hdfs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.FaultReport;
import io.combline.core.model.Folder;
import io.combline.core.spi.FaultReports;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.FileSetParser;
import io.combline.hdfs.format.Members;
import java.util.List;

/** Faults that some process has noticed and the owner has yet to act on, in {@code faults/}. */
public final class FaultFiles implements FaultReports {
  private static final String FOLDER = "faults/";

  private final SourceFolder folder;

  public FaultFiles(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public void post(FaultReport report) {
    ObjectNode json = Document.object().put("cause", report.cause());
    Document.putIfPresent(json, "folder", report.folder(), FileSetParser::write);
    folder.create(path(report), Document.write(json));
  }

  @Override
  public List<FaultReport> all() {
    return folder.names(FOLDER).stream()
        .filter(name -> name.endsWith(".json"))
        .flatMap(name -> folder.document(FOLDER + name, FaultFiles::parse).stream())
        .toList();
  }

  private static FaultReport parse(Members json) {
    return new FaultReport(json.orNull("folder", FileSetParser::folder), json.text("cause"));
  }

  @Override
  public void remove(FaultReport report) {
    folder.delete(path(report));
  }

  private static String path(FaultReport report) {
    Folder damaged = report.folder();
    return FOLDER + (damaged == null ? "log" : damaged.path().replaceAll("\\W", "-")) + ".json";
  }
}
