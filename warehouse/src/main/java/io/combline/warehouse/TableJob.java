package io.combline.warehouse;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetProgress.Wait;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table's part in a batch: it takes its changes, or else is loaded into a second table. The
 * rows go into its table wherever that is, and {@link Placement} gives that its name afterwards.
 */
final class TableJob {
  private static final Logger LOG = LoggerFactory.getLogger(TableJob.class);

  /**
   * What is left for the batch's transaction.
   *
   * @param second has all the rows but for the stage's; null if the table keeps its own
   * @param reshape null if the table has its columns already, or the second one is its first
   * @param overlaps whether the changes overlap a copy, and so are no conflicts
   */
  private record Work(
      @Nullable Stage stage, @Nullable Slot second, @Nullable Reshape reshape, boolean overlaps) {}

  private final Batch batch;
  private final Session session;
  private final Table table;
  private final @Nullable DroppedTable dropped;
  private final Slot target;

  /** What the ledger said of its name when the batch began. */
  private final Entry before;

  /** The table that it fills; null until it has one. */
  private @Nullable Slot home;

  /** The table that has its rows, for as long as it has inherited another but not filled it. */
  private @Nullable Slot donor;

  private @Nullable Work work;
  private List<Field> fields = List.of();
  private boolean created;
  private boolean current;
  private boolean resting;
  private Wait waitsFor = Wait.NOTHING;
  private @Nullable String failure;
  private Entry status;
  private long conflicts;
  private long spentNanos;

  /**
   * @param target the name that it should have
   * @param own a table that has its rows
   */
  TableJob(
      Batch batch, Table table, @Nullable DroppedTable dropped, Slot target, @Nullable Slot own) {
    this.batch = batch;
    this.session = batch.session();
    this.table = table;
    this.dropped = dropped;
    this.target = target;
    this.before = target.entry();
    this.status = before;
    this.home = before.holds(table.id()) ? target : own;
  }

  Table table() {
    return table;
  }

  Slot target() {
    return target;
  }

  Optional<Slot> home() {
    return Optional.ofNullable(home);
  }

  /** The schema that the batch's transaction writes to. */
  Destination place() {
    return home().orElse(target).place();
  }

  Stream<Slot> slots() {
    return Stream.concat(Stream.ofNullable(home), Stream.ofNullable(donor));
  }

  boolean isLive() {
    return dropped == null;
  }

  boolean isHidden() {
    return dropped != null && dropped.table().publishedName() == null;
  }

  boolean isInPlace() {
    return target.equals(home);
  }

  /** Whether this batch has made its table. */
  boolean isCreated() {
    return created;
  }

  boolean hasFailed() {
    return failure != null;
  }

  boolean hasRowsIn(Slot slot) {
    return slots().anyMatch(slot::equals) && slot.entry().holds(table.id());
  }

  boolean hasOwnRows() {
    return home != null && hasRowsIn(home);
  }

  /** A table whose columns are unknown may be half filled. */
  boolean shouldMove() {
    return !isInPlace()
        && hasOwnRows()
        && !resting
        && (!isLive() || !home().orElseThrow().entry().fields().isEmpty());
  }

  /** The name in the source whose next table inherits this one's; null if none does. */
  @Nullable TableName bequeaths() {
    if (isLive() || home == null) {
      return null;
    }
    return home.holding().dropped() ? home.holding().sourceName() : table.name();
  }

  void inherit(Slot predecessor) {
    donor = home;
    home = predecessor;
  }

  void movedTo(Slot slot) {
    home = slot;
  }

  private TableFileSet fileSet() {
    return Objects.requireNonNull(table.served());
  }

  private Optional<Slot> own() {
    return slots().filter(this::hasRowsIn).findFirst();
  }

  /** Does all that can be done before the batch's transaction. */
  void prepare() {
    if (table.served() == null || hasFailed()) {
      return;
    }
    if (fileSet().damage() != null) {
      fail("Its files in storage are damaged: " + fileSet().damage());
    } else if (before.behindSinceMillis() > 0
        && before.state() == Table.State.STALE
        && batch.pace().rests(table.id())) {
      failure = before.reason();
      resting = true;
    } else {
      attempt(
          () -> {
            target.requireFreeOrOurs();
            if (donor != null) {
              donor.requireNoAccessPolicy();
              Succession.requireNoNewReaders(donor, home().orElseThrow());
              // The comparison may have locked both tables.
              session.commit();
            }
            Optional<Slot> own =
                own().filter(slot -> slot.holding().origin() == fileSet().origin());
            if (own.isEmpty() || !follow(own.get())) {
              load();
            }
            session.commit();
          });
    }
  }

  /** Outside the batch's transaction. False if the table failed. */
  boolean attempt(Runnable step) {
    return attempt(session::refusal, step);
  }

  boolean attemptMove(Runnable step) {
    return attempt(session::refusalOfDefinition, step);
  }

  private boolean attempt(Function<Runnable, Optional<String>> way, Runnable step) {
    long began = System.nanoTime();
    Optional<String> refusal = way.apply(step);
    spentNanos += System.nanoTime() - began;
    if (refusal.isPresent()) {
      batch.pace().failed(table.id(), spentNanos);
      fail(refusal.get());
    }
    return refusal.isEmpty();
  }

  void fail(String cause) {
    // The engine reports the live tables.
    if (!isLive() && !cause.equals(home().orElse(target).entry().reason())) {
      LOG.warn("{}: the dropped table {} is stale: {}", batch.source(), table.name(), cause);
    }
    failure = cause;
    work = null;
  }

  /** False if storage no longer has all the changes. */
  private boolean follow(Slot own) {
    try (TableRows rows = new TableRows(batch, table)) {
      Entry entry = own.entry();
      if (!rows.readChangesAfter(entry)) {
        return false;
      }
      Shape shape = rows.shape();
      ColumnChanges changes = ColumnChanges.byId(session.dialect(), entry.fields(), shape);
      if (!changes.castable()) {
        return false;
      }
      Stage stage = rows.stage(place(), shape);
      fields = changes.appended();
      if (!own.equals(home)) {
        home().orElseThrow().requireNoAccessPolicy();
        Slot second = place().createPrivateTable(shape);
        new Protections(own)
            .withAllRows(() -> second.refill(shape, changes.values(), own.qualified()));
        work = new Work(stage, second, replacement(shape), false);
      } else if (changes.sameColumns() && (changes.keepsOrder() || own.isReliedOn())) {
        work = new Work(stage, null, null, false);
      } else {
        forgetPrivateKeys(own);
        Reshape reshape = Reshape.of(session, changes);
        boolean later = session.dialect().postgres() && changes.reusesNames();
        if (!later) {
          fields = reshape.keepingRows(own);
          own.commit(entry.with(entry.holding().orElseThrow().withFields(fields)));
        }
        work = new Work(stage, null, later ? reshape : null, false);
      }
      rows.warnOfNewRawFields(shape, entry.fields());
      return true;
    }
  }

  private void load() {
    if (batch.state().lacksRowsOf(fileSet())) {
      waitsFor = Wait.NEW_COPY;
      return;
    }
    // No batch is started for the sake of a dropped table.
    if (isLive() && !batch.pace().mayLoad()) {
      waitsFor = Wait.NEXT_BATCH;
      return;
    }
    home().ifPresent(Slot::requireNoAccessPolicy);
    created = home == null;
    List<Field> present = home == null ? List.of() : home.entry().fields();
    try (TableRows rows = new TableRows(batch, table)) {
      Slot second =
          rows.readAll(
              present, home == null ? place()::createSecondTable : place()::createPrivateTable);
      Shape shape = rows.shape();
      forgetPrivateKeys(home().orElse(target));
      fields = shape.fields();
      work =
          new Work(
              rows.stage(place(), shape), second, home == null ? null : replacement(shape), true);
      rows.warnOfNewRawFields(shape, present);
    }
  }

  private Reshape replacement(Shape shape) {
    List<Field> present = home().orElseThrow().entry().fields();
    return Reshape.of(session, ColumnChanges.byName(session.dialect(), present, shape));
  }

  /** Its conflicts may quote a column that has just been made private. */
  private void forgetPrivateKeys(Slot slot) {
    if (fileSet().schema().declared() != null) {
      slot.forgetKeys();
    }
  }

  /** In the batch's transaction. False if the table failed. */
  boolean apply() {
    Work todo = work;
    return todo == null
        || (todo.stage() == null && todo.reshape() == null)
        || attempt(session::refusalOfPart, () -> apply(todo));
  }

  private void apply(Work todo) {
    home().ifPresent(Slot::requireNoCascade);
    Reshape reshape = todo.reshape();
    Slot second = todo.second();
    if (second != null) {
      applyStage(todo, second);
      if (reshape != null && reshape.replacesInTransaction()) {
        fields = reshape.replacingRows(home().orElseThrow(), second);
      }
      return;
    }
    Slot own = home().orElseThrow();
    if (reshape != null) {
      fields = reshape.keepingRows(own);
    }
    new Protections(own).withAllRows(() -> applyStage(todo, own));
  }

  private void applyStage(Work todo, Slot into) {
    Stage stage = todo.stage();
    if (stage != null) {
      String name = home().orElse(target).name();
      conflicts = todo.overlaps() ? 0 : stage.recordConflicts(into.qualified(), name);
      session.deferringConstraints(() -> stage.applyTo(into.qualified()));
    }
  }

  /** Once nothing more can take the applied rows back, tells the ledger's draft of them. */
  void settle() {
    Work todo = work;
    if (todo == null) {
      return;
    }
    place().countConflicts(conflicts);
    if (todo.second() == null || todo.reshape() == null || todo.reshape().replacesInTransaction()) {
      filled(todo);
    }
  }

  /** Does what no transaction of this dialect can hold. */
  void replaceAfterCommit() {
    Work todo = work;
    if (todo == null || !(todo.reshape() instanceof AutocommitReshape reshape)) {
      return;
    }
    Slot second = Objects.requireNonNull(todo.second());
    attemptMove(
        () -> {
          Slot old = home().orElseThrow();
          if (old.isReliedOn()) {
            reshape.rehearse(old);
            // Meanwhile its readers find no table, rather than an empty one.
            Slot aside = old.place().workSlot();
            TableName name = isLive() ? table.name() : bequeaths();
            old.put(old.entry().with(old.holding().standingFor(name, !isLive())));
            old.moveTo(aside);
            home = aside;
            reshape.refill(aside, second);
          } else {
            reshape.replacingRows(old, second);
          }
          fields = reshape.shape.fields();
          filled(todo);
          place().ledger().commit();
        });
  }

  private void filled(Work todo) {
    Slot slot = home().orElseGet(() -> Objects.requireNonNull(todo.second()));
    Holding held = slot.entry().holding().orElse(Holding.NOTHING);
    boolean changed = todo.stage() != null || todo.second() != null;
    held =
        held.withFields(fields)
            .filled(
                table.id(),
                fileSet().origin(),
                fileSet().newest().number(),
                changed ? session.transactionId() : held.changedBy());
    slot.put(
        Entry.empty(slot.name(), batch.state().commit())
            .with(isLive() ? held.standingFor(table.name(), false) : held));
    if (donor != null) {
      donor.put(donor.entry().with(donor.holding().orphaned().standingFor(null, false)));
    }
    home = slot;
    donor = null;
    work = null;
    current = true;
  }

  /** Tells the ledger's draft how it stands. It may be called again. */
  void record() {
    Slot slot = own().or(this::home).orElse(target);
    Entry entry = entry(slot.entry());
    boolean misplaced = !slot.equals(target) && entry.follows();
    status = misplaced ? entry.behind(Table.State.COPYING, null, 0) : entry;
    if (hasRowsIn(slot) || target.equals(home)) {
      slot.put(status);
    }
    if (!target.isHeld()) {
      target.put(status.with(null));
    } else if (isInPlace() && !slot.equals(target)) {
      target.put(status.with(target.holding()));
    }
  }

  private Entry entry(Entry old) {
    long commit = batch.state().commit();
    long since =
        before.behindSinceMillis() > 0 ? before.behindSinceMillis() : batch.pace().startedMillis();
    if (failure != null) {
      return old.behind(Table.State.STALE, failure, since);
    }
    if (dropped != null) {
      String reason = dropped.reason() + (current ? "" : ", and it lacks its last changes");
      return new Entry(old.name(), old.held(), old.commit(), current, Table.State.STALE, reason, 0);
    }
    if (current) {
      return new Entry(
          old.name(), old.held(), commit, true, table.state(), table.explanation().orElse(null), 0);
    }
    if (waitsFor == Wait.NEW_COPY) {
      return old.with(old.holding().map(Holding::outdated).orElse(null))
          .at(commit)
          .behind(
              Table.State.COPYING,
              "storage no longer has its rows, so it waits for a new copy (over recopy.max_size, for `combline recopy`)",
              since);
    }
    // Nothing of it is stored before its first copy ends.
    return (table.served() == null && old.holding().filter(held -> held.origin() > 0).isEmpty()
            ? old.at(commit)
            : old)
        .behind(table.served() == null ? table.state() : Table.State.COPYING, table.reason(), 0);
  }

  /** For a dropped table that has failed to leave its place. */
  Optional<TargetProgress.Leftover> leftover() {
    String cause = failure;
    return isLive() || isInPlace() || cause == null
        ? Optional.empty()
        : Optional.of(
            new TargetProgress.Leftover(
                home().orElseThrow().qualified(),
                "It cannot be moved away. " + cause,
                status.behindSinceMillis()));
  }

  TargetProgress.TableProgress row() {
    return new TargetProgress.TableProgress(
        target.qualified(),
        status.state(),
        status.reason(),
        own().map(slot -> slot.holding().version()).orElse(0),
        status.commit(),
        status.follows() ? table.frozenAtMillis() : 0,
        status.behindSinceMillis(),
        waitsFor);
  }
}
