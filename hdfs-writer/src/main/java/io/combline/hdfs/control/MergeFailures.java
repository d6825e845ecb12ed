package io.combline.hdfs.control;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import io.combline.hdfs.io.SourceFolder;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Records why each table's last merge failed, in {@code merges/failures/<table id>.json}. */
public final class MergeFailures {
  private static final String FOLDER = "merges/failures";

  /**
   * The last failure of one table's merge.
   *
   * @param origin the origin of the file set that was to be merged
   * @param count how many attempts in a row have failed
   */
  public record Failure(int origin, long atMillis, int count, String cause) {
    /** Returns false once a copy or TRUNCATE has superseded the files that could not be merged. */
    public boolean concerns(Table table) {
      TableFileSet served = table.served();
      return served != null && served.origin() == origin;
    }
  }

  private final SourceFolder folder;

  public MergeFailures(SourceFolder folder) {
    this.folder = folder;
  }

  /** Returns the failures by table id. */
  public Map<Long, Failure> all() {
    Map<Long, Failure> failures = new HashMap<>();
    for (long tableId : folder.numbered(FOLDER)) {
      folder
          .document(path(tableId), MergeFailures::parse)
          .ifPresent(one -> failures.put(tableId, one));
    }
    return failures;
  }

  /** Returns, by table id, the causes of the failures that still matter in that state. */
  public Map<Long, String> causes(SourceState state) {
    return all().entrySet().stream()
        .filter(entry -> state.table(entry.getKey()).filter(entry.getValue()::concerns).isPresent())
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().cause()));
  }

  public void put(long tableId, Failure failure) {
    remove(tableId);
    ObjectNode json =
        Document.object()
            .put("origin", failure.origin())
            .put("atMillis", failure.atMillis())
            .put("count", failure.count())
            .put("cause", failure.cause());
    folder.putIfAbsent(path(tableId), Document.write(json));
  }

  private static Failure parse(Members json) {
    return new Failure(
        json.integer("origin"), json.number("atMillis"), json.integer("count"), json.text("cause"));
  }

  public void remove(long tableId) {
    folder.delete(path(tableId));
  }

  private static String path(long tableId) {
    return FOLDER + "/" + tableId + ".json";
  }
}
