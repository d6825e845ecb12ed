package io.combline.hdfs.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.FailureReport;
import io.combline.core.model.JobFailure;
import io.combline.core.spi.Activity;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import io.combline.hdfs.io.SourceFolder;
import java.util.Optional;

/** Reads the owner from its lease, and keeps the last report of failures in {@code errors/}. */
public final class ActivityFiles implements Activity {
  private final SourceFolder folder;
  private final NewestDocument report;

  public ActivityFiles(SourceFolder folder) {
    this.folder = folder;
    this.report = new NewestDocument(folder, "errors");
  }

  @Override
  public Optional<String> owner() {
    return LeaseFile.liveHolder(folder);
  }

  @Override
  public Optional<FailureReport> lastFailures() {
    return report.read(
        json ->
            new FailureReport(
                json.list("failures", ActivityFiles::failure),
                json.map("since", job -> job, Members::number),
                json.number("seenAt"),
                json.flag("ended")));
  }

  private static JobFailure failure(Members json) {
    return new JobFailure(
        json.text("job"), JobFailure.Kind.valueOf(json.text("kind")), json.text("message"));
  }

  @Override
  public void saveFailures(FailureReport failures) {
    ObjectNode json =
        Document.object().put("seenAt", failures.seenAtMillis()).put("ended", failures.ended());
    json.set("since", Document.map(failures.sinceMillis(), LongNode::new));
    report.replace(json.set("failures", Document.array(failures.failures(), ActivityFiles::write)));
  }

  private static JsonNode write(JobFailure failure) {
    return Document.object()
        .put("job", failure.job())
        .put("kind", failure.kind().name())
        .put("message", failure.message());
  }
}
