package io.combline.workflows.verify;

import io.combline.core.ComblineException;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.core.util.Spill;
import io.combline.hdfs.CommitChanges;
import io.combline.hdfs.FileAudit;
import io.combline.workflows.Setup;
import io.combline.workflows.privacy.PrivateColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers one table's prints: from the source, from each replica, and from the log. */
final class TableCheck implements AutoCloseable {
  private final Table table;
  private final TableSchema schema;

  private final Runnable afterRow;

  /** A file for each replica, with the source's and the log's prints in every one. */
  private final Map<Replica, Spill<Print>> prints = new LinkedHashMap<>();

  private final Map<Replica, String> replicaObstacles = new HashMap<>();
  private volatile @Nullable String obstacle;

  TableCheck(Table table, List<Replica> replicas, Runnable afterRow) {
    this.table = table;
    this.schema = Objects.requireNonNull(table.served()).schema();
    replicas.forEach(replica -> prints.put(replica, new Spill<>(Print.FORMAT)));
    this.afterRow = afterRow;
  }

  /** A side that cannot be read as it was copied is an obstacle, and stops no other table. */
  void readAllSides(Setup setup, Position notBefore) {
    obstacleTo(() -> requireIntactFiles(setup))
        .or(() -> obstacleTo(() -> readSource(setup.source(), setup.privateColumns(), notBefore)))
        .ifPresent(cause -> obstacle = cause);
    if (obstacle == null) {
      prints.forEach(
          (replica, file) ->
              replica
                  .obstacle()
                  .apply(table)
                  .or(
                      () ->
                          obstacleTo(
                              () ->
                                  replica.reader().accept(table, sink(Print.Side.COPY, file::add))))
                  .ifPresent(cause -> replicaObstacles.put(replica, cause)));
    }
  }

  /** Hive would read an altered file without a word, and a repair would only cover it up. */
  private void requireIntactFiles(Setup setup) {
    new FileAudit(setup.folder()).requireIntact(table.id(), Objects.requireNonNull(table.served()));
  }

  private static Optional<String> obstacleTo(Runnable read) {
    try {
      read.run();
      return Optional.empty();
    } catch (ComblineException e) {
      if (e.fault() == ComblineException.Fault.OUTSIDE) {
        throw e;
      }
      return Optional.of(e.getMessage());
    }
  }

  private void addToAll(Print print) {
    prints.values().forEach(file -> file.add(print));
  }

  /**
   * @param changes empty if their commit is gone
   */
  void readChanges(Optional<CommitChanges> changes) {
    RowSink sink = new Printer(schema, Print.Side.LOG, this::addToAll);
    if (changes.filter(found -> found.read(table.id(), version(table), sink)).isEmpty()) {
      obstacle = "its latest changes were cleaned up too soon; raise merge.grace";
    }
  }

  private static SchemaVersion version(Table table) {
    return Objects.requireNonNull(table.served()).newest();
  }

  private RowSink sink(Print.Side side, Consumer<Print> into) {
    return new Printer(
        schema,
        side,
        print -> {
          into.accept(print);
          afterRow.run();
        });
  }

  private void readSource(Source source, PrivateColumns rules, Position notBefore) {
    RowSink sink = sink(Print.Side.SOURCE, this::addToAll);
    if (schema.key().isEmpty()) {
      try (Snapshot snapshot =
          source.snapshot(schema.name(), notBefore).orElseThrow(() -> changed("the source"))) {
        if (!outline(snapshot.schema()).equals(outline(schema.inSource()))) {
          throw changed("the source");
        }
        snapshot.read(rules.sink(schema, sink));
      }
      return;
    }
    TableReader reader = rules.reader(source, schema);
    Optional<String> after = Optional.empty();
    do {
      Optional<String> through = reader.split(new KeyRange(after.orElse(null), null));
      reader.read(new KeyRange(after.orElse(null), through.orElse(null)), sink);
      after = through;
    } while (after.isPresent());
  }

  private static List<?> outline(TableSchema table) {
    return table.columns().stream().map(column -> List.of(column.name(), column.type())).toList();
  }

  static ComblineException changed(String where) {
    return ComblineException.check("its columns in " + where + " are not those that were copied");
  }

  /**
   * @param after a state that has every change that the reads have seen
   */
  List<Verdict> verdicts(SourceState after) {
    String reason = after.table(table.id()).map(this::disturbance).orElse(obstacle);
    if (reason != null || after.table(table.id()).isEmpty()) {
      return List.of(
          Verdict.impossible(
              table.id(),
              table.name(),
              Optional.empty(),
              Objects.requireNonNullElse(reason, "it was dropped")));
    }
    List<Verdict> verdicts = new ArrayList<>();
    prints.forEach((replica, file) -> verdicts.add(verdict(replica, file)));
    return verdicts;
  }

  private Verdict verdict(Replica replica, Spill<Print> file) {
    String reason = replicaObstacles.get(replica);
    if (reason != null) {
      return Verdict.impossible(table.id(), table.name(), replica.target(), reason);
    }
    Comparison comparison = new Comparison(schema);
    file.forEachGroup(comparison);
    return comparison.verdict(table.id(), replica.target());
  }

  private @Nullable String disturbance(Table after) {
    if (!after.current()) {
      return "it went stale: " + after.reason();
    }
    return version(after).equals(version(table))
            || (schema.unlogged().isPresent()
                && outline(version(after).schema()).equals(outline(schema)))
        ? null
        : "it was altered or copied again during the comparison";
  }

  @Override
  public void close() {
    prints.values().forEach(Spill::close);
  }
}
