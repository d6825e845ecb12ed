package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.PartWriter;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.TableMerger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Rewrites a table's whole base, with Hive or without it. */
record FakeMerger(SimulatedProcess process, Simulation simulation, SourceStorage storage)
    implements TableMerger {
  @Override
  public Merged merge(MergePlan wholeBase, Supplier<Folder> newParts, Runnable afterRow) {
    List<List<String>> rows = read(wholeBase);
    int half = rows.size() / 2;
    List<Part> written = new ArrayList<>();
    for (List<List<String>> some :
        List.of(rows.subList(0, half), rows.subList(half, rows.size()))) {
      written.add(write(wholeBase, some, newParts.get(), afterRow));
    }
    simulation.count(Simulation.Scenario.LOCAL_MERGE);
    return new Merged(wholeBase.input().parts(), written);
  }

  /** It takes a while, in which anything may happen to the table. */
  List<List<String>> read(MergePlan plan) {
    process.call(Hazard.READER_ERROR);
    process.sleepUpTo(Duration.ofSeconds(1));
    TableFileSet input = plan.input();
    simulation.promises.require(!input.lacksRows(), () -> "A table that lacks rows was merged");
    if (Promises.hasTombstone(simulation.files, plan.tableId(), input)) {
      throw ComblineException.outside("It is not a Parquet file.", null);
    }
    return Rows.of(simulation.files, plan.tableId(), input, Long.MAX_VALUE).list();
  }

  Part write(MergePlan plan, List<List<String>> rows, Folder folder, Runnable afterRow) {
    try (PartWriter part = storage.files().newPart(folder, plan.input().newest(), afterRow)) {
      for (List<String> row : rows) {
        part.beginInsert();
        Rows.push(row, part);
      }
      return part.finish();
    }
  }
}
