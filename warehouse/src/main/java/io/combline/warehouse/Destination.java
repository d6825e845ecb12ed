package io.combline.warehouse;

import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.core.Delivery;
import io.combline.core.Digests;
import io.combline.core.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One schema's part in a batch: its ledger, its tables' jobs, and the names that they go by. */
final class Destination {
  private static final Logger LOG = LoggerFactory.getLogger(Destination.class);

  private final Batch batch;
  private final Session session;
  private final String schema;
  private final Set<String> present;
  private final String workPrefix;
  private final Ledger ledger;
  private final List<TableJob> jobs;
  private final List<String> secondTables = new ArrayList<>();

  /** By name: why a table that the source no longer has cannot be dropped. */
  private final Map<String, String> stuck = new HashMap<>();

  private long conflicts;

  /**
   * @param present the names that are taken in the schema
   */
  Destination(Batch batch, String schema, Set<String> present, List<Table> tables) {
    this.batch = batch;
    this.session = batch.session();
    this.schema = schema;
    this.present = present;
    this.workPrefix = Ledger.WORK_PREFIX + Digests.of(batch.source()).substring(0, 6) + "_";
    this.ledger = new Ledger(batch, quotedSchema(), present);
    this.jobs = tables.stream().map(table -> new TableJob(batch, this, table)).toList();
    batch.jobs().addAll(jobs);
  }

  Session session() {
    return session;
  }

  Ledger ledger() {
    return ledger;
  }

  String source() {
    return batch.source();
  }

  String quotedSchema() {
    return session.dialect().quote(schema);
  }

  String qualified(String table) {
    return session.dialect().qualified(schema, table);
  }

  private String workName() {
    return workPrefix + UUID.randomUUID().toString().substring(24);
  }

  String temporaryTable() {
    return session.dialect().mysql() ? qualified(workName()) : workName();
  }

  /** Gives its name. It is dropped after the batch, unless it has been renamed. */
  String createSecondTable(Shape shape) {
    String name = workName();
    secondTables.add(name);
    session.execute("create-table", Map.of("table", qualified(name), "shape", shape));
    return name;
  }

  /**
   * @param values for each field, a column of {@code from} or a constant
   */
  void refill(String table, Shape shape, List<String> values, String from) {
    session.execute(
        "refill",
        Map.of(
            "table", qualified(table), "shape", shape, "values", values, "from", qualified(from)));
  }

  void requireFreeOrOurs(String name) {
    Entry entry = ledger.entries().get(name);
    if (present.contains(name) && (entry == null || entry.held() == null)) {
      throw ComblineException.check(
          "The target has a table %s that is not ours. Drop or rename it."
              .formatted(qualified(name)));
    }
  }

  /** Whether a table has users' views or indexes, which a rename would refuse or lose. */
  boolean isReliedOn(String name) {
    return session.dialect().postgres() && session.isTrue("relied-on", qualified(name));
  }

  /** Runs statements that may commit by themselves, and so leave a table's entry behind. */
  void alter(Entry entry, Runnable statements) {
    if (session.dialect().postgres()) {
      statements.run();
      return;
    }
    ledger.commit(Entry.unknown(entry.name(), batch.state().commit()));
    long before = session.statementsRun();
    try {
      statements.run();
    } catch (ComblineException e) {
      if (e.fault() != ComblineException.Fault.OUTSIDE && session.statementsRun() == before) {
        ledger.commit(entry);
      }
      throw e;
    }
  }

  /** Blanks the keys in a table's conflicts. */
  void forgetKeys(String name) {
    session.execute("forget-keys", Map.of("schema", quotedSchema()), source(), name);
  }

  /** Puts a second table in the place of any that has the name. */
  void rename(String second, String name) {
    Dialect dialect = session.dialect();
    if (dialect.postgres() && present.contains(name)) {
      session.executeResults("grants", qualified(second), qualified(name));
    }
    session.execute(
        "swap",
        Map.of(
            "schema",
            quotedSchema(),
            "second",
            dialect.quote(second),
            "name",
            dialect.quote(name),
            "aside",
            present.contains(name) ? dialect.quote(workName()) : ""));
  }

  private void drop(String name) {
    session.execute("drop-table", Map.of("table", qualified(name)));
  }

  void prepare() {
    present.stream().filter(name -> name.startsWith(workPrefix)).forEach(this::drop);
    session.commit();
    jobs.forEach(TableJob::prepare);
  }

  /** In the batch's transaction, as the next two. False if a table failed, which rolled it back. */
  boolean applyRows() {
    conflicts = 0;
    return jobs.stream()
        .filter(TableJob::isReady)
        .allMatch(job -> job.attempt(() -> conflicts += job.apply()));
  }

  /** Last, since these lock out readers until the commit. */
  boolean applyNames() {
    return !session.dialect().postgres()
        || (jobs.stream().filter(TableJob::renames).allMatch(job -> job.attempt(job::rename))
            && obsolete().stream().allMatch(this::tryToDrop));
  }

  void advance() {
    Map<String, Entry> next = entries();
    if (!session.dialect().postgres()) {
      Stream.concat(
              jobs.stream().filter(TableJob::renames).map(TableJob::name), obsolete().stream())
          .forEach(name -> next.put(name, Entry.unknown(name, batch.state().commit())));
    }
    ledger.advance(next, conflicts);
  }

  /** After the commit: what no transaction of this dialect can hold. */
  void finish() {
    ledger.committed(conflicts);
    if (conflicts > 0) {
      LOG.warn(
          "{}: {} changes did not find their rows as the source had them. See {}.combline_conflicts, and run `combline verify`.",
          source(),
          conflicts,
          schema);
    }
    if (!session.dialect().postgres()) {
      jobs.stream().filter(TableJob::renames).forEach(job -> job.attempt(job::rename));
      obsolete().forEach(this::tryToDrop);
      Map<String, Entry> next = entries();
      if (!next.equals(ledger.entries())) {
        ledger.commit(next);
      }
    }
  }

  void dropSecondTables() {
    secondTables.forEach(this::drop);
    session.commit();
  }

  /** Our tables under a name that none has any more, unless a job still needs their rows. */
  private List<String> obsolete() {
    return unnamed()
        .filter(
            entry -> entry.held() != null && !isNeeded(entry) && !stuck.containsKey(entry.name()))
        .map(Entry::name)
        .toList();
  }

  private Stream<Entry> unnamed() {
    Set<String> names = jobs.stream().map(TableJob::name).collect(toSet());
    return ledger.entries().values().stream().filter(entry -> !names.contains(entry.name()));
  }

  private boolean isNeeded(Entry entry) {
    return batch.jobs().stream().anyMatch(job -> !job.isReady() && entry.holds(job.tableId()));
  }

  private boolean tryToDrop(String name) {
    Optional<String> refusal = session.refusal(() -> drop(name));
    refusal.ifPresent(
        cause ->
            stuck.put(name, "The source no longer has it, but it cannot be dropped. " + cause));
    return refusal.isEmpty();
  }

  /** As they are once the batch is through. */
  private Map<String, Entry> entries() {
    Map<String, Entry> next = new TreeMap<>();
    jobs.forEach(job -> next.put(job.name(), job.entry()));
    for (Entry entry : unnamed().toList()) {
      String cause = stuck.get(entry.name());
      if (cause != null) {
        if (!cause.equals(entry.reason())) {
          LOG.warn("{}: {}: {}", source(), qualified(entry.name()), cause);
        }
        next.put(
            entry.name(),
            entry
                .with(entry.holding().orElseThrow().orphaned())
                .behind(Table.State.STALE, cause, 0));
      } else if (isNeeded(entry)) {
        next.put(entry.name(), entry.behind(Table.State.STALE, "it was renamed", 0));
      }
    }
    return next;
  }

  Map<Long, Delivery.Row> rows() {
    return jobs.stream().collect(Collectors.toMap(TableJob::tableId, TableJob::row));
  }
}
