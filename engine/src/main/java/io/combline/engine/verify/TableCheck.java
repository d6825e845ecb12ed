package io.combline.engine.verify;

import io.combline.core.ComblineException;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.OtherColumnsException;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableFiles;
import io.combline.core.spi.TableReader;
import io.combline.core.util.Spill;
import io.combline.engine.context.SourceContext;
import io.combline.engine.privacy.PrivateColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one table's digests from the source, from each of its copies and from the log, and then
 * compares them.
 */
final class TableCheck implements AutoCloseable {
  private final Table table;
  private final TableSchema schema;

  private final Runnable afterRow;
  private final BucketComparison buckets;

  /** Each copy has a file of digests, which also gets those of the source and of the log. */
  private final Map<CopyLocation, Spill<RowDigest>> digests = new LinkedHashMap<>();

  private final Map<CopyLocation, String> locationObstacles = new HashMap<>();
  private volatile @Nullable String obstacle;

  TableCheck(Table table, List<CopyLocation> locations, Runnable afterRow) {
    this.table = table;
    this.schema = table.requireServed().schema();
    locations.forEach(location -> digests.put(location, new Spill<>(RowDigest.FORMAT)));
    this.afterRow = afterRow;
    this.buckets = new BucketComparison(table.requireServed());
  }

  Table table() {
    return table;
  }

  /**
   * Reads the table in the source. If it is not as it was copied, that is noted as an obstacle, and
   * other tables are still compared.
   */
  void readSource(SourceContext context, Position notBefore) {
    obstacleTo(() -> requireIntactFiles(context))
        .or(
            () ->
                obstacleTo(
                    () -> digestSource(context.source(), context.privateColumns(), notBefore)))
        .ifPresent(cause -> obstacle = cause);
  }

  /**
   * Reads each copy, once the source has been read.
   *
   * @param view has the sums of the table's view, if Hive has computed them
   */
  void readCopies(Optional<QueryEngine.SummedView> view) {
    if (obstacle == null) {
      digests.forEach(
          (location, file) ->
              location
                  .obstacle()
                  .apply(table)
                  .or(() -> obstacleTo(() -> readCopy(location, view, file)))
                  .ifPresent(cause -> locationObstacles.put(location, cause)));
    }
  }

  private void readCopy(
      CopyLocation location, Optional<QueryEngine.SummedView> view, Spill<RowDigest> file) {
    RowSink sink = sink(RowDigest.Side.COPY, file::add);
    if (!location.isHive() || view.isEmpty() || !buckets.readDiffering(view.get(), sink)) {
      location.reader().accept(table, sink);
    }
  }

  /** Hive would read an altered file without an error, and a repair would only hide the damage. */
  private void requireIntactFiles(SourceContext context) {
    context.storage().files().requireIntact(table.id(), table.requireServed());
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

  private Consumer<RowDigest> addToAll(Consumer<RowDigest> first) {
    return digests.values().stream()
        .<Consumer<RowDigest>>map(file -> file::add)
        .reduce(first, Consumer::andThen);
  }

  /**
   * @param changes the lines of one commit; empty if that commit is no longer kept
   */
  void readChanges(Optional<TableFiles.StagedLines> changes) {
    RowSink sink =
        new RowDigester(
            schema, RowDigest.Side.LOG, buckets.buckets(), addToAll(buckets::addChange));
    if (changes.filter(found -> found.read(table.id(), version(table), sink)).isEmpty()) {
      obstacle = "its latest changes were cleaned up too soon; raise merge.grace";
    }
  }

  private static SchemaVersion version(Table table) {
    return table.requireServed().newest();
  }

  private RowSink sink(RowDigest.Side side, Consumer<RowDigest> into) {
    return new RowDigester(
        schema,
        side,
        buckets.buckets(),
        digest -> {
          into.accept(digest);
          afterRow.run();
        });
  }

  private void digestSource(Source source, PrivateColumns rules, Position notBefore) {
    RowSink sink = sink(RowDigest.Side.SOURCE, addToAll(buckets::addSourceRow));
    if (schema.key().isEmpty()) {
      try (Snapshot snapshot =
          source.snapshot(schema.name(), notBefore).orElseThrow(OtherColumnsException::inSource)) {
        if (!namesAndTypes(snapshot.schema()).equals(namesAndTypes(schema.inSource()))) {
          throw OtherColumnsException.inSource();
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

  private static List<?> namesAndTypes(TableSchema table) {
    return table.columns().stream().map(column -> List.of(column.name(), column.type())).toList();
  }

  /**
   * @param after a state that has every change that the reads have seen
   */
  List<ComparisonResult> results(SourceState after) {
    String reason = after.table(table.id()).map(this::obstacleAfter).orElse(obstacle);
    if (reason != null || after.table(table.id()).isEmpty()) {
      return List.of(
          ComparisonResult.impossible(
              table.id(),
              table.name(),
              Optional.empty(),
              Objects.requireNonNullElse(reason, "it was dropped")));
    }
    List<ComparisonResult> results = new ArrayList<>();
    digests.forEach((location, file) -> results.add(result(location, file)));
    return results;
  }

  private ComparisonResult result(CopyLocation location, Spill<RowDigest> file) {
    String reason = locationObstacles.get(location);
    if (reason != null) {
      return ComparisonResult.impossible(table.id(), table.name(), location.target(), reason);
    }
    Comparison comparison = new Comparison(schema);
    if (location.isHive()) {
      buckets.compare(file, comparison);
    } else {
      file.forEachGroup(comparison);
    }
    return comparison.result(table.id(), location.target());
  }

  private @Nullable String obstacleAfter(Table after) {
    if (!after.current()) {
      return "it went stale: " + after.reason();
    }
    return version(after).equals(version(table))
            || (schema.unlogged().isPresent()
                && namesAndTypes(version(after).schema()).equals(namesAndTypes(schema)))
        ? null
        : "it was altered or copied again during the comparison";
  }

  @Override
  public void close() {
    digests.values().forEach(Spill::close);
  }
}
