package io.combline.warehouse;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.combline.core.ComblineException;
import io.combline.core.SourceState;
import io.combline.core.Table;
import io.combline.hdfs.CommitLog;
import io.combline.warehouse.Entry.Holding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One source's position and entries, in the schema of its tables. They change in the transaction
 * that changes the rows, and each write fences any other process that has read them.
 */
final class Ledger {
  static final String POSITION = "combline_position";
  static final String WORK_PREFIX = "combline_work_";

  private static final Set<String> TABLES =
      Set.of(POSITION, "combline_tables", "combline_conflicts");
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * @param batch counts the writes
   * @param storage the source's folder
   * @param identity the {@link SourceState}'s
   * @param attempt as {@link CommitLog#attemptOf}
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
  private Map<String, Entry> stored;
  private Map<String, Entry> written;
  private long batch;
  private long conflicts;

  /**
   * Reads it, and starts one where there is none.
   *
   * @param tables those that the schema has
   */
  Ledger(Batch work, String quotedSchema, Set<String> tables) {
    this.session = work.session();
    this.schema = Map.of("schema", quotedSchema);
    this.source = work.source();
    this.storage = work.folder().location().toString();
    this.state = work.state();
    this.attempt = work.attempt();
    if (!tables.containsAll(TABLES)) {
      session.execute("create-ledger", schema);
    }
    Position position = position().orElseGet(this::firstPosition);
    this.batch = position.batch();
    this.conflicts = position.conflicts();
    this.stored = read(session, quotedSchema, source);
    this.written = stored;
    boolean continues = continues(position, new CommitLog(work.folder()));
    Map<String, Entry> checked = new TreeMap<>();
    stored.forEach(
        (name, entry) -> checked.put(name, checked(entry, tables.contains(name), continues)));
    if (!continues) {
      advance(checked, 0);
      session.commit();
      committed(0);
    } else if (!checked.equals(stored)) {
      commit(checked);
    }
    session.commit();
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
          Entry entry = parse(row.getString(1)).at(row.getLong(2));
          entries.put(entry.name(), entry);
        },
        source);
    return entries;
  }

  /** False if the storage was started anew, or restored from a backup. */
  private boolean continues(Position position, CommitLog log) {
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

  Map<String, Entry> entries() {
    return stored;
  }

  long conflicts() {
    return conflicts;
  }

  /** Commits one entry, together with whatever else the transaction has. */
  void commit(Entry entry) {
    Map<String, Entry> next = new TreeMap<>(stored);
    next.put(entry.name(), entry);
    commit(next);
  }

  void commit(Map<String, Entry> next) {
    write(next);
    session.commit();
    committed(0);
  }

  /** Moves the position to the state. The caller commits, and then says so. */
  void advance(Map<String, Entry> next, long newConflicts) {
    write(next);
    session.execute("advance-entries", schema, state.commit(), source);
    session.execute(
        "advance-position", schema, state.commit(), attempt, state.seqno(), newConflicts, source);
  }

  void committed(long newConflicts) {
    stored = written;
    batch++;
    conflicts += newConflicts;
  }

  private void write(Map<String, Entry> next) {
    if (session.execute("fence", schema, storage, state.identity(), source, batch) != 1) {
      throw overtaken();
    }
    for (Entry old : stored.values()) {
      if (differs(old, next.get(old.name()))) {
        session.execute("delete-entry", schema, source, old.name());
      }
    }
    for (Entry entry : next.values()) {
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
            text(entry));
      }
    }
    written = next;
  }

  /** One statement moves all the entries that follow. */
  private static boolean differs(Entry one, @Nullable Entry other) {
    return other == null || !one.equals(one.follows() ? other.at(one.commit()) : other);
  }

  private static ComblineException overtaken() {
    return ComblineException.outside("Another process has applied a batch meanwhile.", null);
  }

  private static String text(Entry entry) {
    return JSON.valueToTree(entry).toString();
  }

  private static Entry parse(String text) {
    try {
      return JSON.readValue(text, Entry.class);
    } catch (IOException e) {
      throw ComblineException.check(
          "A row of combline_tables is damaged.\nDelete it and drop its table, which is then loaded again.");
    }
  }
}
