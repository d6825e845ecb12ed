package io.combline.engine.cascade;

import io.combline.core.cascade.CascadePath;
import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.Table;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.engine.state.PendingCommit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Follows cascades into the tables that are being copied in chunks, with {@link ChunkEdits} for
 * each. It tells when that cannot give the right rows. The copy then starts again, and in the end
 * as one snapshot, which any cascade can wait for.
 */
final class ChunkedCopies implements AutoCloseable {
  /** A whole line puts a row right that a cascade has wrongly hit, but a partial one cannot. */
  static final String PARTIAL_MOVE =
      "a partial row changed one of its foreign keys during its copy";

  /**
   * A dropped partition defers the table's lines, without which a cascade cannot find its rows.
   * MySQL never has both, since it allows no foreign keys in a partitioned table.
   */
  static final String MIXED = "both a cascade and a dropped partition came during its copy";

  private static final String SHARED_COLUMN =
      "two foreign keys that share a column cascaded during its copy";

  private final PendingCommit pending;
  private final LineRouter router;
  private final Map<FollowedFiles.Id, ChunkEdits> edits = new HashMap<>();

  /** An earlier owner began these copies, and may have carried out cascades on them. */
  private final Set<FollowedFiles.Id> inherited = new HashSet<>();

  private final Set<FollowedFiles.Id> editedInTransaction = new HashSet<>();
  private final Set<FollowedFiles.Id> rolledBack = new HashSet<>();

  ChunkedCopies(PendingCommit pending, LineRouter router) {
    this.pending = pending;
    this.router = router;
    for (Table table : pending.sourceTables()) {
      FollowedFiles.of(Optional.of(table))
          .filter(FollowedFiles::isCopyingInChunks)
          .ifPresent(files -> inherited.add(files.id()));
    }
  }

  /** Returns why some edits cannot be carried out on a copy in chunks, if they cannot. */
  Optional<String> obstacle(EditPlan plan, List<RowEdit> some) {
    if (router.deferred().tables().contains(plan.files().id())) {
      return Optional.of(MIXED);
    }
    if (plan.computes()) {
      // A chunk may have other values of their inputs than the rows had at the time of the cascade.
      return Optional.of("a cascade changed its generated columns during its copy");
    }
    CascadePath path = some.get(0).path();
    if (path != null && path.check().overlaps().contested().contains(plan.key().match().table())) {
      // The rows that two keys reach may be in a chunk that has yet to arrive.
      return Optional.of(SHARED_COLUMN);
    }
    // A row that gets another value may move between chunks, or match an earlier edit. And an
    // update by the row's own key would hit it, whatever later lines have made of it.
    boolean byKey = plan.key().match().ids().equals(plan.files().schema().key());
    if ((byKey && !plan.key().deletes())
        || some.stream()
            .anyMatch(edit -> edit.assignments().values().stream().anyMatch(Objects::nonNull))) {
      return Optional.of(
          "a key of %s changed during its copy".formatted(plan.key().match().table()));
    }
    return Optional.ofNullable(edits.get(plan.files().id()))
        .filter(earlier -> !earlier.commutesWith(plan.key()))
        .map(unused -> SHARED_COLUMN);
  }

  /** Remembers some masked edits for the chunks to come. */
  void add(ForeignKeyGraph graph, EditPlan plan, List<RowEdit> some) {
    ChunkEdits earlier = edits.computeIfAbsent(plan.files().id(), unused -> new ChunkEdits());
    editedInTransaction.add(plan.files().id());
    some.forEach(edit -> earlier.add(graph, plan.key(), plan.storedValues(edit)));
  }

  boolean hasEdits(FollowedFiles files) {
    return edits.containsKey(files.id());
  }

  void admit(FollowedFiles files, Part chunk) {
    Objects.requireNonNull(edits.get(files.id())).applyTo(chunk, files, router);
  }

  void rollback() {
    rolledBack.addAll(editedInTransaction);
  }

  /** Returns the tables for which an edit is remembered that the source has undone. */
  List<Table> endTransaction() {
    editedInTransaction.clear();
    if (rolledBack.isEmpty()) {
      return List.of();
    }
    List<Table> tables =
        rolledBack.stream()
            .flatMap(id -> router.files(id).stream())
            .map(FollowedFiles::table)
            .toList();
    rolledBack.clear();
    return tables;
  }

  /** Returns why a copy that has all its chunks may be wrong, if it may. */
  Optional<String> finish(FollowedFiles files) {
    if (!hasEdits(files) && !inherited.contains(files.id())) {
      return Optional.empty();
    }
    // The indexes lack the partial rows that were staged before their row's chunk arrived.
    router.indexes().keepOnly(files.id(), List.of());
    return Optional.of(PARTIAL_MOVE).filter(unused -> hasPartialMove(files));
  }

  private boolean hasPartialMove(FollowedFiles files) {
    TableSchema schema = files.schema();
    List<Integer> columns =
        schema.inSource().cascadingKeys().stream()
            .flatMap(key -> key.columns().stream())
            .filter(id -> schema.has(id) && !schema.key().contains(id))
            .distinct()
            .toList();
    boolean hasPartialRows =
        files.fileSet().segments().stream().anyMatch(Segment::partial)
            || pending.block().files(files.table().id()).stream()
                .anyMatch(file -> file.statistics().partial());
    AtomicBoolean found = new AtomicBoolean();
    if (hasPartialRows && !columns.isEmpty()) {
      router.indexes().readLines(files, columns, line -> found.compareAndSet(false, isMove(line)));
    }
    return found.get();
  }

  private static boolean isMove(TypedRow line) {
    return line.isPartial() && Arrays.stream(line.values()).anyMatch(Objects::nonNull);
  }

  /** Frees what is kept for the copies that have ended. */
  void forgetEnded() {
    for (FollowedFiles.Id id : List.copyOf(edits.keySet())) {
      if (router.files(id).filter(FollowedFiles::isCopying).isEmpty()) {
        Objects.requireNonNull(edits.remove(id)).close();
      }
    }
  }

  @Override
  public void close() {
    edits.values().forEach(ChunkEdits::close);
    edits.clear();
  }
}
