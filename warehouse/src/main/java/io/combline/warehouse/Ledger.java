package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.hdfs.manifest.ManifestLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One source's position and entries, in the schema of its tables. They change in the transaction
 * that changes the rows, and each write fences any other process that has read them.
 */
final class Ledger {
  static final String POSITION = "combline_position";
  static final String CONFLICTS = "combline_conflicts";
  static final String WORK_PREFIX = "combline_work_";

  private static final Set<String> TABLES = Set.of(POSITION, "combline_tables", CONFLICTS);

  /**
   * @param batch counts the writes
   * @param storage the source's folder
   * @param identity the {@link SourceState}'s
   * @param attempt as {@link ManifestLog#attemptOf}
   */
  private record Position(
      long batch,
      String storage,
      String identity,
      long commit,
      @Nullable String attempt,
      long conflicts) {}

  private final Session session;
  private final Map<String, String> schema;
  private final String source;
  private final String storage;
  private final SourceState state;
  private final String attempt;
  private final Set<String> tables;

  /** The entries as the next write will leave them. */
  private final Map<String, Entry> draft = new TreeMap<>();

  private Map<String, Entry> stored;
  private long batch;
  private long conflicts;

  /**
   * Reads it, and starts one where there is none.
   *
   * @param seen the tables that the schema had when the batch began
   */
  Ledger(Batch work, String schemaName, Set<String> seen) {
    this.session = work.session();
    String quotedSchema = session.dialect().quote(schemaName);
    this.schema = Map.of("schema", quotedSchema);
    this.source = work.source();
    this.storage = work.folder().location().toString();
    this.state = work.state();
    this.attempt = work.attempt();
    if (!seen.containsAll(TABLES)) {
      session.execute("create-ledger", schema);
    }
    Position position = position().orElseGet(this::firstPosition);
    this.batch = position.batch();
    this.conflicts = position.conflicts();
    this.stored = read(session, quotedSchema, source);
    // A list from before the position could lack a table that another process has made since.
    this.tables = session.tables(schemaName.replace("_", "\\_")).getOrDefault(schemaName, Set.of());
    boolean continues = continues(position, new ManifestLog(work.folder()));
    stored.forEach(
        (name, entry) -> draft.put(name, checked(entry, tables.contains(name), continues)));
    if (!continues) {
      advance(0);
      session.commit();
      committed(0);
    }
    commit();
  }

  static boolean reserves(String table) {
    return TABLES.contains(table) || table.startsWith(WORK_PREFIX);
  }

  private Optional<Position> position() {
    List<Position> found = new ArrayList<>();
    session.query(
        "read-position",
        schema,
        row ->
            found.add(
                new Position(
                    row.getLong(1),
                    row.getString(2),
                    row.getString(3),
                    row.getLong(4),
                    row.getString(5),
                    row.getLong(6))),
        source);
    return found.stream().findFirst();
  }

  /** Of no storage, so that entries which have outlived their position count for nothing. */
  private Position firstPosition() {
    session.execute("first-position", schema, storage, "", source);
    return new Position(0, storage, "", 0, null, 0);
  }

  /** By name. */
  static Map<String, Entry> read(Session session, String quotedSchema, String source) {
    Map<String, Entry> entries = new TreeMap<>();
    session.query(
        "read-entries",
        Map.of("schema", quotedSchema),
        row -> {
          Entry entry = EntryParser.fromJson(row.getString(1), row.getLong(2));
          entries.put(entry.name(), entry);
        },
        source);
    return entries;
  }

  /** False if the storage was started anew, or restored from a backup. */
  private boolean continues(Position position, ManifestLog log) {
    if (!position.identity().equals(state.identity())) {
      if (!position.storage().equals(storage)) {
        throw ComblineException.check(
            "%s is fed by a source %s that is stored in %s.\nGive this source another name. To replace that one instead, delete its row from %1$s.%s."
                .formatted(schema.get("schema"), source, position.storage(), POSITION));
      }
      return false;
    }
    // A commit that is no longer kept proves nothing, but then its lines are gone too.
    boolean same =
        log.attemptOf(position.commit())
            .map(found -> found.equals(position.attempt()))
            .orElse(position.commit() <= state.commit());
    if (same && position.commit() > state.commit()) {
      throw overtaken();
    }
    return same;
  }

  private Entry checked(Entry entry, boolean exists, boolean continues) {
    Optional<Holding> held = entry.holding().filter(unused -> exists);
    return continues
        ? entry.with(held.orElse(null))
        : entry
            .with(held.map(Holding::orphaned).orElse(null))
            .at(state.commit())
            .behind(Table.State.COPYING, null, 0);
  }

  /** The names that were taken in the schema when it was read. */
  Set<String> tables() {
    return tables;
  }

  List<String> names() {
    return List.copyOf(draft.keySet());
  }

  Entry entry(String name) {
    Entry entry = draft.get(name);
    return entry == null ? Entry.empty(name, state.commit()) : entry;
  }

  void put(Entry entry) {
    draft.put(entry.name(), entry);
  }

  void remove(String name) {
    draft.remove(name);
  }

  /** Forgets the names that have no table, but for those that are still wanted. */
  void forgetEmpty(Predicate<String> wanted) {
    draft.values().removeIf(entry -> entry.held() == null && !wanted.test(entry.name()));
  }

  long conflicts() {
    return conflicts;
  }

  /** Commits the draft, together with whatever else the transaction has. */
  void commit() {
    try {
      boolean changed = !draft.equals(stored);
      if (changed) {
        write();
      }
      session.commit();
      if (changed) {
        committed(0);
      }
    } catch (ComblineException e) {
      // The draft is now ahead of the tables, so the whole batch must fail, and not one table.
      throw ComblineException.outside(e.getMessage(), e);
    }
  }

  /**
   * Writes the draft, and moves the position to the state. The caller commits, and then says so.
   */
  void advance(long newConflicts) {
    write();
    session.execute("advance-entries", schema, state.commit(), source);
    session.execute(
        "advance-position", schema, state.commit(), attempt, state.seqno(), newConflicts, source);
  }

  void committed(long newConflicts) {
    stored = new TreeMap<>(draft);
    batch++;
    conflicts += newConflicts;
  }

  private void write() {
    if (session.execute("fence", schema, storage, state.identity(), source, batch) != 1) {
      throw overtaken();
    }
    for (Entry old : stored.values()) {
      if (differs(old, draft.get(old.name()))) {
        session.execute("delete-entry", schema, source, old.name());
      }
    }
    for (Entry entry : draft.values()) {
      if (differs(entry, stored.get(entry.name()))) {
        session.execute(
            "insert-entry",
            schema,
            source,
            entry.name(),
            entry.state().toString(),
            entry.reason(),
            entry.follows() ? 1 : 0,
            entry.commit(),
            EntryParser.toJson(entry));
      }
    }
  }

  /** One statement moves all the entries that follow. */
  private static boolean differs(Entry one, @Nullable Entry other) {
    return other == null || !one.equals(one.follows() ? other.at(one.commit()) : other);
  }

  private static ComblineException overtaken() {
    return ComblineException.outside("Another process has applied a batch meanwhile.", null);
  }
}
