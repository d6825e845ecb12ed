package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.hdfs.StoredRows;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.manifest.ManifestLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a target from wherever it stands to one committed state. Stages and second tables are
 * loaded first; then one transaction changes every table and the position.
 *
 * @param places by schema
 */
record Batch(
    Session session,
    String source,
    SourceFolder folder,
    SourceState state,
    String attempt,
    StoredRows rows,
    Pace pace,
    Map<String, Destination> places,
    List<TableJob> jobs) {
  private static final Logger LOG = LoggerFactory.getLogger(Batch.class);

  /** After the source's name, the schema of the dropped tables that nobody may read. */
  private static final String HIDDEN = "__hidden";

  private static final String DROPPED = "__dropped";

  static Batch of(
      Session session, String source, SourceFolder folder, SourceState state, Pace pace) {
    return new Batch(
        session,
        source,
        folder,
        state,
        new ManifestLog(folder).attemptOf(state.commit()).orElse(""),
        new StoredRows(folder, state),
        pace,
        new TreeMap<>(),
        new ArrayList<>());
  }

  TargetProgress run() {
    plan();
    Placement placement = new Placement(this);
    placement.assign();
    jobs.forEach(TableJob::prepare);
    // A transaction of SingleStore writes to one database.
    if (session.dialect() == Dialect.SINGLESTORE) {
      places.values().forEach(place -> apply(List.of(place), placement));
    } else {
      apply(places.values(), placement);
    }
    if (!session.dialect().postgres()) {
      jobs.forEach(TableJob::replaceAfterCommit);
      placement.arrange();
      jobs.forEach(TableJob::record);
      places.values().forEach(place -> place.ledger().commit());
    }
    placement.dropOrphans();
    places.values().forEach(Destination::dropWorkTables);
    return new TargetProgress(
        state.commit(),
        state.seqno(),
        places.values().stream().mapToLong(place -> place.ledger().conflicts()).sum(),
        jobs.stream()
            .filter(TableJob::isLive)
            .collect(Collectors.toMap(job -> job.table().id(), TableJob::row)),
        placement.leftovers());
  }

  private void apply(Collection<Destination> schemas, Placement placement) {
    List<TableJob> here = jobs.stream().filter(job -> schemas.contains(job.place())).toList();
    session.checkConstraintsAtOnce();
    // Without savepoints, a table that fails takes the changes of the others back too.
    boolean intact = false;
    while (!intact) {
      intact = here.stream().allMatch(job -> job.apply() || session.dialect().hasSavepoints());
    }
    here.forEach(TableJob::settle);
    // This comes last, since it locks out readers until the commit.
    if (session.dialect().postgres()) {
      placement.arrange();
    }
    here.forEach(TableJob::record);
    for (Destination place : schemas) {
      place.ledger().advance(place.newConflicts());
    }
    session.commit();
    for (Destination place : schemas) {
      place.ledger().committed(place.newConflicts());
      if (place.newConflicts() > 0) {
        LOG.warn(
            "{}: {} changes did not find their rows as the source had them. See {}.combline_conflicts, and run `combline verify`.",
            source,
            place.newConflicts(),
            place.schema());
      }
    }
  }

  /** Opens the schemas that have tables of the source or have had some, and makes the jobs. */
  private void plan() {
    Map<String, Set<String>> present =
        session.tables(session.dialect().schemaName(source + "_").replace("_", "\\_") + "%");
    List<Table> published =
        state.sourceTables().stream().filter(table -> table.publishedName() != null).toList();
    refuseLoop(published.stream().map(this::schemaOf).collect(Collectors.toSet()));
    published.forEach(table -> open(schemaOf(table), present));
    // A storage that was started anew knows no table at first, and that is no reason to drop any.
    if (state.lastTableId() != SourceState.TRANSACTIONS) {
      present.forEach(
          (schema, names) -> {
            if (names.contains(Ledger.POSITION)
                && !places.containsKey(schema)
                && hasEntries(schema)) {
              open(schema, present);
            }
          });
    }
    Map<Long, Slot> holders = new HashMap<>();
    places.values().stream()
        .flatMap(Destination::tables)
        .forEach(slot -> holders.put(slot.holding().tableId(), slot));
    for (Table table : published) {
      jobs.add(new TableJob(this, table, null, slotOf(table, present), holders.get(table.id())));
    }
    for (DroppedTable dropped : state.dropped().values()) {
      Slot own = holders.get(dropped.table().id());
      if (own != null) {
        keep(dropped, own, present);
      }
    }
    followRevokes(present.keySet());
  }

  /** A role that has lost a schema loses that of its dropped tables too. */
  private void followRevokes(Set<String> schemas) {
    for (String schema : schemas) {
      Destination kept = places.get(session.dialect().schemaName(schema + DROPPED));
      if (kept != null) {
        session
            .refusal(() -> Protections.closeLike(kept, schema))
            .ifPresent(
                cause ->
                    LOG.warn("{}: cannot revoke the use of {}. {}", source, kept.schema(), cause));
        session.commit();
      }
    }
  }

  private void keep(DroppedTable dropped, Slot own, Map<String, Set<String>> present) {
    Table table =
        dropped.table().publishedName() == null
            ? dropped.table().withPublishedName(hiddenAlias(dropped, own))
            : dropped.table();
    boolean opens =
        dropped.table().publishedName() != null
            && !present.containsKey(schemaOf(table))
            && !places.containsKey(schemaOf(table));
    Optional<String> refusal =
        session.refusal(
            () -> {
              Destination place = slotOf(table, present).place();
              // Later it is up to the administrator who may use the schema.
              if (opens) {
                Protections.openLike(place, own.place());
                session.commit();
              }
            });
    // If its schema cannot be made, it still leaves the live name.
    Slot target =
        refusal.isEmpty()
            ? slotOf(table, present)
            : new Slot(own.place(), Ledger.WORK_PREFIX + "dropped_" + table.id());
    TableJob job = new TableJob(this, table, dropped, target, own);
    refusal.ifPresent(job::fail);
    jobs.add(job);
  }

  /** Its columns keep the names that they have. */
  private PublishedName hiddenAlias(DroppedTable dropped, Slot own) {
    Map<Integer, String> names = new HashMap<>();
    own.entry().fields().stream()
        .filter(field -> !field.raw())
        .forEach(field -> names.put(field.columnId(), field.name()));
    boolean sameIds = own.holding().origin() == dropped.fileSet().origin();
    Map<String, String> columns = new HashMap<>();
    for (Column column : dropped.fileSet().schema().columns()) {
      columns.put(
          column.name(), sameIds ? names.getOrDefault(column.id(), column.name()) : column.name());
    }
    String stem = dropped.table().name().table().replaceAll("\\W", "_");
    return new PublishedName(source + HIDDEN, stem + "_" + dropped.table().id(), columns);
  }

  private String schemaOf(Table table) {
    return session.dialect().schemaName(Objects.requireNonNull(table.publishedName()).database());
  }

  private Slot slotOf(Table table, Map<String, Set<String>> present) {
    return new Slot(
        open(schemaOf(table), present),
        Dialect.tableName(Objects.requireNonNull(table.publishedName()).table()));
  }

  private Destination open(String schema, Map<String, Set<String>> present) {
    return places.computeIfAbsent(
        schema,
        unused -> {
          if (!present.containsKey(schema)) {
            session.execute("create-schema", Map.of("schema", session.dialect().quote(schema)));
          }
          return new Destination(this, schema, present.getOrDefault(schema, Set.of()));
        });
  }

  /** The schema may be another source's, whose name starts like ours, and closed to us. */
  private boolean hasEntries(String schema) {
    Map<String, Entry> entries = new HashMap<>();
    session.commit();
    session.refusal(
        () -> entries.putAll(Ledger.read(session, session.dialect().quote(schema), source)));
    return !entries.isEmpty();
  }

  private void refuseLoop(Set<String> schemas) {
    for (Table table : state.sourceTables()) {
      if (table.name().table().equals(Ledger.POSITION) && schemas.contains(table.name().schema())) {
        throw ComblineException.check(
            "The source copies %s, which the target writes, so each copy would be copied again.\nAdd \"%1$s.*\" to the source's exclude."
                .formatted(table.name().schema()));
      }
    }
  }
}
