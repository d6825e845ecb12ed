package io.combline.hdfs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.ComblineException;
import io.combline.core.Delivery;
import io.combline.core.Table;
import io.combline.hdfs.format.DeliveryParser;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a target was last seen to be, for status and clean-up, in {@code
 * targets/<name>/<n>.json}. The target itself has the position that counts.
 *
 * @param completeThroughMillis its current tables have every transaction before this time; zero
 *     before the first batch
 * @param intervalMillis how long it is meant to wait between batches
 * @param error why the last batch failed; null if it did not
 * @param ownFault whether that was a bug of ours
 */
public record TargetMark(
    Delivery delivery,
    long completeThroughMillis,
    long intervalMillis,
    @Nullable String error,
    boolean ownFault) {
  private static final String FOLDER = "targets/";
  private static final int TRIES = 3;

  /** Of a target that has had no batch. */
  public static TargetMark none(long commit) {
    return new TargetMark(Delivery.none(commit), 0, 0, null, false);
  }

  public static Optional<TargetMark> read(SourceFolder folder, String target) {
    // The owner may replace the file between the listing and the read.
    for (int tries = 0; tries < TRIES; tries++) {
      Optional<TargetMark> mark =
          folder.numbered(FOLDER + target).stream()
              .max(Long::compare)
              .flatMap(number -> folder.document(path(target, number), TargetMark::parse));
      if (mark.isPresent()) {
        return mark;
      }
    }
    return Optional.empty();
  }

  private static TargetMark parse(Members json) {
    return new TargetMark(
        DeliveryParser.delivery(json.get("delivery")),
        json.number("completeThroughMillis"),
        json.number("intervalMillis"),
        json.textOrNull("error"),
        json.has("ownFault") && json.flag("ownFault"));
  }

  public void write(SourceFolder folder, String target) {
    ObjectNode json = Document.object().set("delivery", DeliveryParser.write(delivery));
    json.put("completeThroughMillis", completeThroughMillis)
        .put("intervalMillis", intervalMillis)
        .put("ownFault", ownFault);
    Document.putIfPresent(json, "error", error);
    List<Long> older = folder.numbered(FOLDER + target);
    folder.create(
        path(target, 1 + older.stream().max(Long::compare).orElse(0L)), Document.write(json));
    older.forEach(number -> folder.delete(path(target, number)));
  }

  public static void deleteAllBut(SourceFolder folder, List<String> targets) {
    folder.names(FOLDER).stream()
        .filter(name -> !targets.contains(name))
        .forEach(name -> folder.delete(FOLDER + name));
  }

  /** The time before which a table has every transaction; zero if unknown. */
  public long completeThroughMillis(long tableId) {
    return delivery
        .table(tableId)
        .map(
            row ->
                row.state() == Table.State.CURRENT ? completeThroughMillis : row.frozenAtMillis())
        .orElse(0L);
  }

  public TargetMark failed(ComblineException failure) {
    return new TargetMark(
        delivery,
        completeThroughMillis,
        intervalMillis,
        failure.getMessage(),
        failure.fault() == ComblineException.Fault.INTERNAL);
  }

  private static String path(String target, long number) {
    return FOLDER + target + "/" + number + ".json";
  }
}
