package io.combline.warehouse;

import io.combline.core.Alias;
import io.combline.core.Column;
import io.combline.core.Content;
import io.combline.core.Delivery;
import io.combline.core.Delivery.Wait;
import io.combline.core.Table;
import io.combline.hdfs.StoredRow;
import io.combline.hdfs.Upgrade;
import io.combline.hive.HiveNames;
import io.combline.warehouse.Entry.Holding;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table's part in a batch: it takes its changes, or else is loaded into a second table. */
final class TableJob {
  private static final Logger LOG = LoggerFactory.getLogger(TableJob.class);

  private final Batch batch;
  private final Destination place;
  private final Session session;
  private final Table table;
  private final String name;
  private final Set<Integer> rawColumns = new HashSet<>();

  private Wait waitsFor = Wait.NOTHING;
  private @Nullable String failure;

  /** What the table will hold after the batch; null if it stays behind. */
  private @Nullable Holding result;

  private @Nullable Stage stage;
  private @Nullable String second;
  private boolean loaded;
  private boolean movesRows;
  private long spentNanos;

  TableJob(Batch batch, Destination place, Table table) {
    this.batch = batch;
    this.place = place;
    this.session = place.session();
    this.table = table;
    this.name = Dialect.tableName(alias().table());
  }

  long tableId() {
    return table.id();
  }

  String name() {
    return name;
  }

  boolean isReady() {
    return result != null;
  }

  private Alias alias() {
    return Objects.requireNonNull(table.alias());
  }

  private Content content() {
    return Objects.requireNonNull(table.served());
  }

  private Shape shape() {
    return Shape.of(session.dialect(), content().schema(), alias(), rawColumns);
  }

  private Optional<Entry> underItsName() {
    return Optional.ofNullable(place.ledger().entries().get(name));
  }

  /** The table that has its rows, which after a rename has its old name. */
  private Optional<Entry> own() {
    return underItsName()
        .filter(entry -> entry.holds(table.id()))
        .or(
            () ->
                place.ledger().entries().values().stream()
                    .filter(entry -> entry.holds(table.id()))
                    .findFirst());
  }

  /** Does all that can be done before the batch's transaction. */
  void prepare() {
    if (table.served() == null) {
      return;
    }
    Optional<Entry> failed =
        underItsName()
            .filter(entry -> entry.behindSinceMillis() > 0 && entry.state() == Table.State.STALE);
    if (failed.isPresent() && batch.pace().rests(table.id())) {
      failure = failed.get().reason();
      return;
    }
    attempt(
        () -> {
          place.requireFreeOrOurs(name);
          Optional<Entry> own =
              own().filter(entry -> entry.holding().orElseThrow().origin() == content().origin());
          if (own.isEmpty() || !follow(own.get())) {
            load();
          }
          session.commit();
        });
  }

  /** False if the table failed, and the transaction was rolled back. */
  boolean attempt(Runnable step) {
    long began = System.nanoTime();
    Optional<String> refusal = session.refusal(step);
    spentNanos += System.nanoTime() - began;
    if (refusal.isPresent()) {
      batch.pace().failed(table.id(), spentNanos);
      failure = refusal.get();
      result = null;
    }
    return refusal.isEmpty();
  }

  /** False if storage no longer has all the changes. */
  private boolean follow(Entry own) {
    try (Reducer changes = new Reducer(content().schema())) {
      if (!batch
          .rows()
          .stagedAfter(own.commit(), table.id(), content(), line -> reduce(line, changes))) {
        return false;
      }
      own.fields().stream().filter(Field::raw).map(Field::columnId).forEach(rawColumns::add);
      noteRaw(
          content().schema().columns().stream()
              .map(
                  column ->
                      own.fields().stream().anyMatch(field -> field.columnId() == column.id())
                          ? null
                          : Upgrade.fill(column))
              .toArray(String[]::new));
      Shape shape = shape();
      Reshape reshape = new Reshape(place, own, shape);
      if (!reshape.possible()) {
        return false;
      }
      stage(shape, changes);
      if (own.name().equals(name) && !reshape.reusesNames()) {
        willHold(reshape.inPlace());
      } else {
        willSwap(reshape.intoSecondTable(), shape);
      }
      warnOfNewRawFields(shape, own.fields());
      return true;
    }
  }

  private void load() {
    if (batch.state().lacksRowsOf(content())) {
      waitsFor = Wait.NEW_COPY;
      return;
    }
    if (!batch.pace().mayLoad()) {
      waitsFor = Wait.NEXT_BATCH;
      return;
    }
    List<Field> present = underItsName().map(Entry::fields).orElse(List.of());
    // A raw column stays, since users' views may have it.
    for (Column column : content().schema().columns()) {
      String raw =
          session.dialect().columnName(alias().columns().get(column.name()) + HiveNames.RAW_SUFFIX);
      if (content().rawColumns().contains(column.id())
          || present.stream().anyMatch(field -> field.name().equals(raw))) {
        rawColumns.add(column.id());
      }
    }
    try (Reducer changes = new Reducer(content().schema())) {
      batch.rows().staged(table.id(), content(), line -> reduce(line, changes));
      String filled = loadBase().or(this::loadBase).orElseThrow();
      Shape shape = shape();
      stage(shape, changes);
      loaded = true;
      if (content().schema().declared() != null) {
        place.forgetKeys(name);
      }
      willSwap(filled, shape);
      warnOfNewRawFields(shape, present);
    }
  }

  /** Gives the second table. Empty if it lacked some raw fields, which are all known by then. */
  private Optional<String> loadBase() {
    Shape shape = shape();
    String into = place.createSecondTable(shape);
    Map<String, String> variables = Map.of("table", place.qualified(into));
    BulkLoad load =
        new BulkLoad(
            session.dialect(),
            session::load,
            place.qualified(into),
            List.of(),
            session.dialect().quoted(shape.fields()),
            shape);
    int known = rawColumns.size();
    batch
        .rows()
        .base(
            table.id(),
            content(),
            row -> {
              noteRaw(row.values());
              if (rawColumns.size() == known) {
                load.add("", row.values());
              }
            });
    if (rawColumns.size() > known) {
      return Optional.empty();
    }
    load.flush();
    session.execute("study-table", variables);
    return Optional.of(into);
  }

  private void reduce(StoredRow line, Reducer changes) {
    noteRaw(line.values());
    changes.add(line);
  }

  private void noteRaw(@Nullable String[] values) {
    List<Column> columns = content().schema().columns();
    for (int i = 0; i < values.length; i++) {
      String value = values[i];
      if (value != null && !session.dialect().holds(columns.get(i).type(), value)) {
        rawColumns.add(columns.get(i).id());
      }
    }
  }

  private void warnOfNewRawFields(Shape shape, List<Field> before) {
    for (Field field : shape.fields()) {
      if (field.raw() && before.stream().noneMatch(old -> old.name().equals(field.name()))) {
        LOG.warn(
            "{}: {} has values that {} cannot hold. They are in its column {}.",
            place.source(),
            table.name(),
            session.dialect(),
            field.name());
      }
    }
  }

  private void stage(Shape shape, Reducer changes) {
    stage = changes.isEmpty() ? null : Stage.load(place, shape, changes);
  }

  private void willHold(List<Field> fields) {
    result = new Holding(table.id(), content().origin(), content().newest().number(), fields);
  }

  /** Its rows move instead where a rename would leave the transaction, or lose what users added. */
  private void willSwap(String filled, Shape shape) {
    second = filled;
    List<Field> present = underItsName().map(Entry::fields).orElse(List.of());
    List<List<?>> have = Reshape.outline(present);
    List<List<?>> want = Reshape.outline(shape.fields());
    movesRows =
        session.dialect().postgres()
            ? Set.copyOf(have).equals(Set.copyOf(want)) && place.isReliedOn(name)
            : have.equals(want);
    willHold(
        movesRows
            ? have.stream().map(column -> shape.fields().get(want.indexOf(column))).toList()
            : shape.fields());
  }

  /** In the batch's transaction. Gives the number of conflicts. */
  long apply() {
    long conflicts = 0;
    if (stage != null) {
      String into = place.qualified(Objects.requireNonNullElse(second, name));
      // A load's changes overlap its copy.
      conflicts = loaded ? 0 : stage.recordConflicts(into, name);
      stage.applyTo(into);
    }
    if (second != null && movesRows) {
      Shape shape = shape();
      session.execute("empty", Map.of("table", place.qualified(name)));
      place.refill(name, shape, session.dialect().quoted(shape.fields()), second);
    }
    return conflicts;
  }

  boolean renames() {
    return isReady() && second != null && !movesRows;
  }

  void rename() {
    place.rename(Objects.requireNonNull(second), name);
  }

  /** For its name, once the batch is through. */
  Entry entry() {
    long commit = batch.state().commit();
    if (result != null) {
      return new Entry(
          name, result, commit, true, table.state(), table.explanation().orElse(null), 0);
    }
    Entry old = underItsName().orElse(Entry.unknown(name, commit).with(null));
    long since =
        old.behindSinceMillis() > 0 ? old.behindSinceMillis() : batch.pace().startedMillis();
    if (failure != null) {
      return old.behind(Table.State.STALE, failure, since);
    }
    if (waitsFor == Wait.NEW_COPY) {
      return old.with(old.holding().map(Holding::orphaned).orElse(null))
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

  Delivery.Row row() {
    Entry entry = underItsName().orElseThrow();
    Entry rows = own().orElse(entry);
    int version = own().flatMap(Entry::holding).map(Holding::version).orElse(0);
    return new Delivery.Row(
        place.qualified(name),
        entry.state(),
        entry.reason(),
        version,
        rows.commit(),
        entry.follows() ? table.frozenAtMillis() : 0,
        entry.behindSinceMillis(),
        waitsFor);
  }
}
