package io.combline.warehouse;

import io.combline.core.util.Digests;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One schema's part in a batch: its ledger, and the working tables that the batch makes there. */
final class Destination {
  private static final Logger LOG = LoggerFactory.getLogger(Destination.class);
  private static final int DROPS_PER_TRANSACTION = 20;

  private final Session session;
  private final String source;
  private final String schema;
  private final String workPrefix;
  private final Ledger ledger;

  /** The names of the tables that are not ours. */
  private final Set<String> foreign;

  /** They are dropped after the batch, unless the ledger has taken them in. */
  private final List<String> workTables = new ArrayList<>();

  /** The temporary tables of PostgreSQL's, stages included. */
  private final Set<String> temporary = new HashSet<>();

  private long newConflicts;

  /**
   * @param present the names that are taken in the schema
   */
  Destination(Batch batch, String schema, Set<String> present) {
    this.session = batch.session();
    this.source = batch.source();
    this.schema = schema;
    this.workPrefix = Ledger.WORK_PREFIX + Digests.of(source).substring(0, 6) + "_";
    this.ledger = new Ledger(batch, schema, present);
    this.foreign = new HashSet<>(ledger.tables());
    tables().forEach(slot -> foreign.remove(slot.name()));
    foreign.stream().filter(name -> name.startsWith(workPrefix)).forEach(workTables::add);
    dropWorkTables();
    session.executeResults("guard-conflicts", qualified(Ledger.CONFLICTS));
    session.commit();
  }

  Session session() {
    return session;
  }

  Ledger ledger() {
    return ledger;
  }

  String source() {
    return source;
  }

  String schema() {
    return schema;
  }

  String quotedSchema() {
    return session.dialect().quote(schema);
  }

  String qualified(String table) {
    return session.dialect().qualified(temporary.contains(table) ? "pg_temp" : schema, table);
  }

  long newConflicts() {
    return newConflicts;
  }

  void countConflicts(long more) {
    newConflicts += more;
  }

  boolean isForeign(String name) {
    return foreign.contains(name);
  }

  /** Those that are ours. */
  Stream<Slot> tables() {
    return ledger.names().stream().map(name -> new Slot(this, name)).filter(Slot::isHeld);
  }

  /** A name that nothing has. */
  Slot workSlot() {
    return new Slot(this, workPrefix + UUID.randomUUID().toString().substring(24));
  }

  String temporaryTable() {
    Slot slot = workSlot();
    if (session.dialect().postgres()) {
      temporary.add(slot.name());
    }
    return session.dialect().mysql() ? slot.qualified() : slot.name();
  }

  /** A table that may take the place of another, or become a table's first. */
  Slot createSecondTable(Shape shape) {
    return create(workSlot(), shape);
  }

  /** A table whose rows go into another. On PostgreSQL no other session can read it. */
  Slot createPrivateTable(Shape shape) {
    Slot slot = workSlot();
    if (session.dialect().postgres()) {
      temporary.add(slot.name());
    }
    return create(slot, shape);
  }

  private Slot create(Slot slot, Shape shape) {
    workTables.add(slot.name());
    session.execute(
        "create-table",
        Map.of(
            "table",
            slot.qualified(),
            "shape",
            shape,
            "keyed",
            true,
            "temporary",
            temporary.contains(slot.name())));
    return slot;
  }

  /** An empty table with the columns and indexes of another. */
  Slot createLike(Slot model) {
    Slot slot = workSlot();
    workTables.add(slot.name());
    session.execute("create-like", Map.of("table", slot.qualified(), "from", model.qualified()));
    return slot;
  }

  void dropWorkTables() {
    for (String name : workTables) {
      Slot slot = new Slot(this, name);
      if (!slot.isHeld() && !temporary.contains(name)) {
        session
            .refusal(
                () -> {
                  slot.execute("drop-table");
                  session.commit();
                })
            .ifPresent(
                cause -> LOG.warn("{}: cannot drop {} yet. {}", source, slot.qualified(), cause));
      }
    }
    workTables.clear();
    // The disconnect would drop them in one transaction, which may run out of locks.
    List<String> names = temporary.stream().map(this::qualified).toList();
    for (int from = 0; from < names.size(); from += DROPS_PER_TRANSACTION) {
      List<String> some = names.subList(from, Math.min(names.size(), from + DROPS_PER_TRANSACTION));
      session.execute("drop-table", Map.of("table", String.join(", ", some)));
      session.commit();
    }
    temporary.clear();
  }
}
