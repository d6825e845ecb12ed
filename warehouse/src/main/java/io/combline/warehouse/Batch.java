package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.Delivery;
import io.combline.core.SourceState;
import io.combline.core.Table;
import io.combline.hdfs.CommitLog;
import io.combline.hdfs.SourceFolder;
import io.combline.hdfs.StoredRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Takes a target from wherever it stands to one committed state. Stages and second tables are
 * loaded first; then one transaction changes every table and the position.
 *
 * @param jobs those of all schemas
 */
record Batch(
    Session session,
    String source,
    SourceFolder folder,
    SourceState state,
    String attempt,
    StoredRows rows,
    Pace pace,
    List<TableJob> jobs) {

  static Batch of(
      Session session, String source, SourceFolder folder, SourceState state, Pace pace) {
    return new Batch(
        session,
        source,
        folder,
        state,
        new CommitLog(folder).attemptOf(state.commit()).orElse(""),
        new StoredRows(folder, state),
        pace,
        new ArrayList<>());
  }

  Delivery run() {
    List<Destination> places = destinations();
    places.forEach(Destination::prepare);
    // A transaction of SingleStore writes to one database.
    if (session.dialect() == Dialect.SINGLESTORE) {
      places.forEach(place -> apply(List.of(place)));
    } else {
      apply(places);
    }
    places.forEach(Destination::dropSecondTables);
    Map<Long, Delivery.Row> tables = new HashMap<>();
    places.forEach(place -> tables.putAll(place.rows()));
    return new Delivery(
        state.commit(),
        state.seqno(),
        places.stream().mapToLong(place -> place.ledger().conflicts()).sum(),
        tables);
  }

  /** A table that fails is left out of the next round. */
  private void apply(List<Destination> places) {
    boolean applied = false;
    while (!applied) {
      applied =
          places.stream().allMatch(Destination::applyRows)
              && places.stream().allMatch(Destination::applyNames);
    }
    places.forEach(Destination::advance);
    session.commit();
    places.forEach(Destination::finish);
  }

  /** The schemas that have tables of the source, or have had some. */
  private List<Destination> destinations() {
    Map<String, Set<String>> present = present();
    Map<String, List<Table>> wanted = new TreeMap<>();
    for (Table table : state.sourceTables()) {
      if (table.alias() != null) {
        wanted
            .computeIfAbsent(
                session.dialect().schemaName(table.alias().database()), name -> new ArrayList<>())
            .add(table);
      }
    }
    refuseLoop(wanted.keySet());
    // A storage that was started anew knows no table at first, and that is no reason to drop any.
    if (state.lastTableId() != SourceState.TRANSACTIONS) {
      present.forEach(
          (schema, names) -> {
            if (names.contains(Ledger.POSITION)
                && !wanted.containsKey(schema)
                && hasEntries(schema)) {
              wanted.put(schema, List.of());
            }
          });
    }
    List<Destination> places = new ArrayList<>();
    wanted.forEach(
        (schema, tables) -> {
          if (!present.containsKey(schema)) {
            session.execute("create-schema", Map.of("schema", session.dialect().quote(schema)));
          }
          places.add(new Destination(this, schema, present.getOrDefault(schema, Set.of()), tables));
        });
    return places;
  }

  /** The schema may be another source's, whose name starts like ours, and closed to us. */
  private boolean hasEntries(String schema) {
    Map<String, Entry> entries = new HashMap<>();
    session.commit();
    session.refusal(
        () -> entries.putAll(Ledger.read(session, session.dialect().quote(schema), source)));
    return !entries.isEmpty();
  }

  private Map<String, Set<String>> present() {
    Map<String, Set<String>> present = new HashMap<>();
    String pattern = session.dialect().schemaName(source + "_").replace("_", "\\_") + "%";
    session.query(
        "list-tables",
        Map.of(),
        row -> {
          Set<String> names = present.computeIfAbsent(row.getString(1), schema -> new HashSet<>());
          Optional.ofNullable(row.getString(2)).ifPresent(names::add);
        },
        pattern,
        pattern);
    return present;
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
