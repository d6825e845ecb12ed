package io.combline.script;

import io.combline.changes.StoredCommit;
import io.combline.changes.StoredSource;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.DamagedFileException;
import io.combline.script.ScriptPosition.LoadedTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes the files that take a script from its position to one committed state. */
final class BatchWriter {
  private final ScriptDefinition script;
  private final StoredSource storage;
  private final ScriptPosition from;
  private final SourceState state;
  private final StoredCommit stored;
  private final List<Batch.TableChanges> changes = new ArrayList<>();
  private final Map<Long, LoadedTable> loaded = new HashMap<>();
  private final Map<Long, String> failures = new HashMap<>();

  BatchWriter(
      ScriptDefinition script, StoredSource storage, ScriptPosition from, SourceState state) {
    this.script = script;
    this.storage = storage;
    this.from = from;
    this.state = state;
    this.stored = storage.at(state);
  }

  /** Returns the tables of a state that the script is meant to have. */
  static List<Table> selected(ScriptDefinition script, SourceState state) {
    return state.sourceTables().stream()
        .filter(table -> table.publishedName() != null)
        .filter(table -> script.settings().filter().selects(table.name()))
        .toList();
  }

  /**
   * @param betweenTables throws if the batch is cancelled
   */
  ScriptPosition.Offer write(String id, String source, Path folder, Runnable betweenTables) {
    List<Table> tables = selected(script, state);
    for (Table table : tables) {
      betweenTables.run();
      try {
        writeTable(table, folder);
      } catch (DamagedFileException e) {
        failures.put(table.id(), e.summary());
        TableWriter.deleteFilesOf(table, folder);
      }
    }
    List<Batch.Name> behind =
        tables.stream()
            .filter(table -> !loaded.containsKey(table.id()))
            .map(TableWriter::nameOf)
            .toList();
    keepTablesThatAreBehind(tables);
    Batch batch =
        new Batch(
            id,
            from.batch(),
            source,
            storage.location().toString(),
            state.seqno(),
            script.format().toString(),
            dropped(),
            behind,
            changes);
    return new ScriptPosition.Offer(
        batch,
        new ScriptPosition(
            batch.changesNothing() ? from.batch() : id,
            state.commit(),
            storage.commits().attemptOf(state.commit()).orElse(""),
            loaded,
            null));
  }

  /** Returns, by id, why some tables' files could not be read. */
  Map<Long, String> failures() {
    return failures;
  }

  private void writeTable(Table table, Path folder) {
    if (table.served() == null) {
      return;
    }
    String damage = table.served().damage();
    if (damage != null) {
      failures.put(table.id(), "Its files in storage are damaged: " + damage);
      return;
    }
    TableWriter writer =
        new TableWriter(table, stored.table(table.id(), table.served()), folder, script.format());
    LoadedTable old = from.tables().get(table.id());
    Optional<Batch.TableChanges> written = Optional.ofNullable(old).flatMap(writer::writeChanges);
    if (written.isEmpty() && table.served().lacksRows()) {
      return;
    }
    Batch.TableChanges entry = written.orElseGet(() -> writer.writeRows(old));
    if (entry.replace() || !entry.deletes().isEmpty() || !entry.inserts().isEmpty()) {
      changes.add(entry);
    }
    loaded.put(table.id(), writer.loadedAt(state.commit()));
  }

  /** Such a table keeps its old rows under its old name, unless another has taken that. */
  private void keepTablesThatAreBehind(List<Table> tables) {
    Set<Batch.Name> taken = names();
    for (Table table : tables) {
      LoadedTable old = from.tables().get(table.id());
      if (old != null && !taken.contains(old.name())) {
        loaded.putIfAbsent(table.id(), old);
      }
    }
    // After a fresh start only the name says which of the script's tables it is.
    Set<Batch.Name> missing =
        tables.stream().map(TableWriter::nameOf).collect(Collectors.toCollection(HashSet::new));
    missing.removeAll(names());
    from.tables()
        .forEach(
            (id, old) -> {
              if (id < 0 && missing.remove(old.name())) {
                loaded.put(id, old);
              }
            });
  }

  private List<Batch.Name> dropped() {
    Set<Batch.Name> remaining = names();
    return from.tables().values().stream()
        .map(LoadedTable::name)
        .filter(name -> !remaining.contains(name))
        .distinct()
        .sorted(Comparator.comparing(Batch.Name::schema).thenComparing(Batch.Name::table))
        .toList();
  }

  private Set<Batch.Name> names() {
    return loaded.values().stream().map(LoadedTable::name).collect(Collectors.toSet());
  }
}
