package io.combline.cli.commands;

import io.combline.cli.config.Typos;
import io.combline.cli.output.StatusReport;
import io.combline.core.ComblineException;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the tables that a command line names. */
final class TableArguments {
  static final String HELP = "As table, schema.table, source.schema.table, or by its name in Hive.";

  private record Candidate(String source, Status.Row row) {
    String fullName() {
      return source + "." + row.name();
    }

    Stream<String> spellings() {
      return Stream.concat(
          Stream.of(fullName(), row.name().toString(), row.name().table()),
          StatusReport.viewOf(row).stream()
              .flatMap(view -> Stream.of(view, view.replace("`", ""))));
    }
  }

  private TableArguments() {}

  /**
   * Returns the named tables, grouped by source. Without arguments it returns every source with an
   * empty list, which stands for all tables.
   */
  static Map<Pipeline, List<Status.Row>> resolve(List<Pipeline> pipelines, List<String> arguments) {
    return resolve(pipelines, arguments, Status::tables);
  }

  /**
   * Returns the replicated tables, and the dropped tables whose names no other table has taken
   * since.
   */
  static List<Status.Row> withDropped(Status status) {
    Map<TableName, Status.Row> rows = new LinkedHashMap<>();
    status.tables().forEach(row -> rows.put(row.name(), row));
    for (DroppedTable kept : status.dropped()) {
      Table table = kept.table();
      rows.putIfAbsent(
          table.name(),
          new Status.Row(
              table.id(),
              table.name(),
              status.viewOf(kept).orElse(null),
              Table.State.STALE,
              kept.reason(),
              0,
              0,
              table.recopies()));
    }
    return List.copyOf(rows.values());
  }

  /**
   * Resolves the arguments among other tables than the replicated ones.
   *
   * @param candidates gives the tables of a source that may be named
   */
  static Map<Pipeline, List<Status.Row>> resolve(
      List<Pipeline> pipelines,
      List<String> arguments,
      Function<Status, List<Status.Row>> candidates) {
    Map<String, Pipeline> byName = new LinkedHashMap<>();
    pipelines.forEach(pipeline -> byName.put(pipeline.context().name(), pipeline));
    Map<Pipeline, List<Status.Row>> chosen = new LinkedHashMap<>();
    resolveByName(
            List.copyOf(byName.keySet()),
            arguments,
            name -> candidates.apply(Objects.requireNonNull(byName.get(name)).status()))
        .forEach((name, rows) -> chosen.put(Objects.requireNonNull(byName.get(name)), rows));
    return chosen;
  }

  /** Does the same for sources that are given by their names, and have no pipeline. */
  static Map<String, List<Status.Row>> resolveByName(
      List<String> sources, List<String> arguments, Function<String, List<Status.Row>> candidates) {
    Map<String, List<Status.Row>> chosen = new LinkedHashMap<>();
    if (arguments.isEmpty()) {
      sources.forEach(source -> chosen.put(source, List.of()));
      return chosen;
    }
    List<Candidate> all = new ArrayList<>();
    for (String source : sources) {
      candidates.apply(source).forEach(row -> all.add(new Candidate(source, row)));
    }
    for (Candidate table : arguments.stream().map(text -> find(all, text)).distinct().toList()) {
      chosen.computeIfAbsent(table.source(), unused -> new ArrayList<>()).add(table.row());
    }
    return chosen;
  }

  static List<Long> ids(List<Status.Row> tables) {
    return tables.stream().map(Status.Row::id).toList();
  }

  static List<TableName> names(List<Status.Row> tables) {
    return tables.stream().map(Status.Row::name).toList();
  }

  private static Candidate find(List<Candidate> all, String argument) {
    List<Candidate> found = Typos.named(argument, all, Candidate::spellings);
    if (found.isEmpty()) {
      throw ComblineException.user(
          "There is no table '%s' in Combline's storage.\n%s`combline status` lists the tables, and `combline sync` adds new ones."
              .formatted(
                  argument,
                  Typos.didYouMean(argument, all.stream().flatMap(Candidate::spellings).toList())));
    }
    if (found.size() > 1) {
      throw ComblineException.user(
          "'%s' could be any of %s.\nName the one you mean in full."
              .formatted(
                  argument,
                  found.stream().map(Candidate::fullName).collect(Collectors.joining(", "))));
    }
    return found.get(0);
  }
}
