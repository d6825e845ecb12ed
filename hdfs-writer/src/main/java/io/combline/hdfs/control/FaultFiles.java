package io.combline.hdfs.control;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.FaultReport;
import io.combline.core.model.Folder;
import io.combline.core.spi.FaultReports;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.FileSetParser;
import io.combline.hdfs.format.Members;
import io.combline.hdfs.io.SourceFolder;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Keeps the faults that the owner has yet to act on in {@code faults/}. A report is named after
 * what is damaged, so a second one about the same thing adds nothing.
 */
public final class FaultFiles implements FaultReports {
  private static final String FOLDER = "faults";
  private static final Pattern NOT_IN_A_NAME = Pattern.compile("\\W");

  private final SourceFolder folder;

  public FaultFiles(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public void post(FaultReport report) {
    ObjectNode json = Document.object().put("cause", report.cause());
    Document.putIfPresent(json, "folder", report.folder(), FileSetParser::write);
    folder.putIfAbsent(path(report), Document.write(json));
  }

  @Override
  public List<FaultReport> all() {
    return folder.names(FOLDER).stream()
        .filter(name -> name.endsWith(".json"))
        .flatMap(name -> folder.document(FOLDER + "/" + name, FaultFiles::parse).stream())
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
    return FOLDER
        + "/"
        + (damaged == null ? "log" : NOT_IN_A_NAME.matcher(damaged.path()).replaceAll("-"))
        + ".json";
  }
}
