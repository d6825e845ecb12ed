package io.combline.script;

import io.combline.changes.StoredCommit;
import io.combline.changes.StoredSource;
import io.combline.changes.TableDelivery;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.DamagedFileException;
import io.combline.script.ScriptPosition.LoadedTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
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
  private final List<TableDelivery> deliveries;
  private final List<Batch.TableChanges> changes = new ArrayList<>();
  private final Map<Long, LoadedTable> loaded = new HashMap<>();

  BatchWriter(
      ScriptDefinition script, StoredSource storage, ScriptPosition from, SourceState state) {
    this.script = script;
    this.storage = storage;
    this.from = from;
    this.state = state;
    this.stored = storage.at(state);
    this.deliveries =
        TableDelivery.select(script.settings(), state).stream()
            .filter(TableDelivery::isLive)
            .toList();
  }

  /**
   * @param betweenTables throws if the batch is cancelled
   */
  ScriptPosition.Offer write(String id, String source, Path folder, Runnable betweenTables) {
    for (TableDelivery delivery : deliveries) {
      betweenTables.run();
      try {
        writeTable(delivery, folder);
      } catch (DamagedFileException e) {
        delivery.fail(e.summary());
        TableWriter.deleteFilesOf(delivery.table(), folder);
      }
    }
    List<Table> behind =
        deliveries.stream()
            .map(TableDelivery::table)
            .filter(table -> !loaded.containsKey(table.id()))
            .toList();
    keepOldRows(behind);
    // After a fresh start only its name says that the script has such a table.
    Set<Batch.Name> stillKnown =
        behind.stream()
            .map(TableWriter::nameOf)
            .filter(from.knownNames()::contains)
            .collect(Collectors.toSet());
    Batch batch =
        new Batch(
            id,
            from.batch(),
            source,
            storage.location().toString(),
            state.seqno(),
            script.format().toString(),
            dropped(stillKnown),
            behind.stream().map(TableWriter::nameOf).toList(),
            changes);
    return new ScriptPosition.Offer(
        batch,
        new ScriptPosition(
            batch.changesNothing() ? from.batch() : id,
            state.commit(),
            storage.commits().attemptOf(state.commit()).orElse(""),
            loaded,
            stillKnown,
            null));
  }

  List<TableDelivery> deliveries() {
    return deliveries;
  }

  private void writeTable(TableDelivery delivery, Path folder) {
    if (!delivery.canStart()) {
      return;
    }
    Table table = delivery.table();
    TableWriter writer =
        new TableWriter(
            table, stored.table(table.id(), table.requireServed()), folder, script.format());
    LoadedTable old = from.tables().get(table.id());
    Optional<Batch.TableChanges> written = Optional.ofNullable(old).flatMap(writer::writeChanges);
    if (written.isEmpty() && !delivery.mayLoad()) {
      return;
    }
    Batch.TableChanges entry = written.orElseGet(() -> writer.writeRows(old));
    if (entry.replace() || !entry.deletes().isEmpty() || !entry.inserts().isEmpty()) {
      changes.add(entry);
    }
    loaded.put(table.id(), writer.loadedAt(state.commit()));
  }

  /** A table that is behind keeps its old rows and name, unless another has taken that name. */
  private void keepOldRows(List<Table> behind) {
    Set<Batch.Name> taken = names();
    for (Table table : behind) {
      LoadedTable old = from.tables().get(table.id());
      if (old != null && !taken.contains(old.name())) {
        loaded.put(table.id(), old);
      }
    }
  }

  private List<Batch.Name> dropped(Set<Batch.Name> stillKnown) {
    Set<Batch.Name> gone = from.names();
    gone.removeAll(names());
    gone.removeAll(stillKnown);
    return gone.stream()
        .sorted(Comparator.comparing(Batch.Name::schema).thenComparing(Batch.Name::table))
        .toList();
  }

  private Set<Batch.Name> names() {
    return loaded.values().stream().map(LoadedTable::name).collect(Collectors.toSet());
  }
}
