package io.combline.hdfs.control;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.MergeFailure;
import io.combline.core.spi.MergeFailures;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import io.combline.hdfs.io.SourceFolder;
import java.util.HashMap;
import java.util.Map;

/** Records why each table's last merge failed, in {@code merges/failures/<table id>.json}. */
public final class MergeFailureFiles implements MergeFailures {
  private static final String FOLDER = "merges/failures";

  private final SourceFolder folder;

  public MergeFailureFiles(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public Map<Long, MergeFailure> all() {
    Map<Long, MergeFailure> failures = new HashMap<>();
    for (long tableId : folder.numbered(FOLDER)) {
      folder
          .document(path(tableId), MergeFailureFiles::parse)
          .ifPresent(one -> failures.put(tableId, one));
    }
    return failures;
  }

  @Override
  public void put(long tableId, MergeFailure failure) {
    remove(tableId);
    ObjectNode json =
        Document.object()
            .put("origin", failure.origin())
            .put("atMillis", failure.atMillis())
            .put("count", failure.count())
            .put("cause", failure.cause());
    folder.putIfAbsent(path(tableId), Document.write(json));
  }

  private static MergeFailure parse(Members json) {
    return new MergeFailure(
        json.integer("origin"), json.number("atMillis"), json.integer("count"), json.text("cause"));
  }

  @Override
  public void remove(long tableId) {
    folder.delete(path(tableId));
  }

  private static String path(long tableId) {
    return FOLDER + "/" + tableId + ".json";
  }
}
