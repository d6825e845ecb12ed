package io.combline.workflows.history;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.UncompactedChanges;
import io.combline.hdfs.TableFolders;
import io.combline.hive.history.HistoryStatements;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Collects the statements of one rewrite of a history's parts, and checks the parts that they
 * write. The bounds of a history's part are the lowest and highest seqno that it may hold.
 */
final class HistoryRewrite {
  private final History history;
  private final HistoryStatements statements;
  private final LongSupplier partIds;
  private final List<String> inserts = new ArrayList<>();
  private final List<Part> outputs = new ArrayList<>();
  private final Set<Part> replaced = new HashSet<>();
  private final List<UncompactedChanges> changesRead = new ArrayList<>();
  private long minRows;
  private long maxRows = Long.MAX_VALUE;

  HistoryRewrite(History history, HistoryStatements statements, LongSupplier partIds) {
    this.history = history;
    this.statements = statements;
    this.partIds = partIds;
  }

  /**
   * Adds statements that write the uncompacted changes, together with the existing small parts,
   * into new parts.
   */
  void append(long throughSeqno, long smallBytes) {
    long first =
        history.uncompacted().values().stream()
            .mapToLong(UncompactedChanges::since)
            .min()
            .orElse(0);
    long afterParts =
        history.stored().parts().stream().mapToLong(History::highestSeqno).max().orElse(first - 1)
            + 1;
    for (SchemaVersion version : history.stored().versions()) {
      if (statements.hasUncompacted(version)) {
        List<Part> small = parts(version, part -> part.bytes() < smallBytes);
        long from = small.stream().mapToLong(History::lowestSeqno).min().orElse(afterParts);
        inserts.add(statements.append(version, small, output(version, small, from, throughSeqno)));
        minRows += small.stream().mapToLong(Part::rows).sum();
      }
    }
    minRows +=
        history.uncompacted().values().stream()
            .filter(changes -> !changes.opening() && !changes.ended())
            .mapToLong(changes -> changes.fileSet().unmergedLines())
            .sum();
    changesRead.addAll(history.uncompacted().values());
    if (changesRead.stream().noneMatch(changes -> changes.opening() || changes.ended())) {
      maxRows = minRows;
    }
  }

  /**
   * Passes on the files that the script reads, each file set with the id of its table or history.
   */
  void forEachInput(BiConsumer<Long, TableFileSet> inputs) {
    inputs.accept(history.id(), history.stored().withParts(List.copyOf(replaced)));
    changesRead.forEach(changes -> inputs.accept(changes.tableId(), changes.fileSet()));
  }

  /** Whether there may be lines after the current horizon and up to a seqno. */
  boolean hasLinesThrough(long seqno) {
    return history.stored().parts().stream()
        .anyMatch(
            part ->
                History.lowestSeqno(part) <= seqno
                    && History.highestSeqno(part) > history.horizon());
  }

  /**
   * Adds statements that drop the lines up to a seqno, except those that make up the rows as they
   * were at that seqno.
   */
  void trim(HistoryEpoch epoch, long seqno) {
    List<Part> old =
        history.stored().parts().stream()
            .filter(part -> History.lowestSeqno(part) <= seqno)
            .toList();
    if (old.isEmpty()) {
      return;
    }
    SchemaVersion layout = history.layoutOf(epoch.requireSchema()).orElseThrow();
    inserts.add(statements.survivors(epoch, seqno, old, output(layout, old, epoch.since(), seqno)));
    for (SchemaVersion version : history.stored().versions()) {
      List<Part> split =
          parts(version, part -> old.contains(part) && History.highestSeqno(part) > seqno);
      if (!split.isEmpty()) {
        long through = split.stream().mapToLong(History::highestSeqno).max().orElseThrow();
        inserts.add(
            statements.linesAfter(
                version, split, seqno, output(version, split, seqno + 1, through)));
      }
    }
  }

  /** Adds statements that erase the rows and columns that the table no longer has in that epoch. */
  void purge(HistoryEpoch epoch) {
    for (SchemaVersion version : history.stored().versions()) {
      List<Part> all = parts(version, part -> true);
      if (!all.isEmpty()) {
        long from = all.stream().mapToLong(History::lowestSeqno).min().orElseThrow();
        long through = all.stream().mapToLong(History::highestSeqno).max().orElseThrow();
        inserts.add(statements.purge(epoch, version, output(version, all, from, through)));
      }
    }
  }

  private List<Part> parts(SchemaVersion version, Predicate<Part> chosen) {
    return history.stored().parts().stream()
        .filter(part -> part.version() == version.number())
        .filter(chosen)
        .toList();
  }

  private long output(SchemaVersion version, List<Part> inputs, long from, long through) {
    Part part =
        new Part(
            partIds.getAsLong(),
            version.number(),
            0,
            0,
            List.of(Long.toString(from)),
            List.of(Long.toString(through)),
            List.of());
    outputs.add(part);
    replaced.addAll(inputs);
    return part.id();
  }

  /** Returns the script, or nothing if there is nothing to write. */
  Optional<String> script() {
    return inserts.isEmpty() ? Optional.empty() : Optional.of(statements.script(inserts));
  }

  List<Folder> folders() {
    return outputs.stream().map(this::folder).toList();
  }

  private Folder folder(Part part) {
    return Folder.part(history.id(), part.version(), part.id());
  }

  /** Checks what the script wrote, and returns all the parts that the history then has. */
  List<Part> result(TableFolders files) {
    List<Part> parts = new ArrayList<>(history.stored().parts());
    parts.removeAll(replaced);
    long rows = 0;
    for (Part planned : outputs) {
      Part found =
          files.adopt(
              folder(planned), history.stored().versions().get(planned.version() - 1).schema());
      rows += found.rows();
      if (found.rows() > 0) {
        parts.add(
            new Part(
                planned.id(),
                planned.version(),
                found.rows(),
                found.bytes(),
                planned.lowest(),
                planned.highest(),
                found.files()));
      }
    }
    if (rows < minRows || rows > maxRows) {
      throw ComblineException.outside(
          "Hive wrote %,d lines instead of %s%,d, so the result is not used.\nLook for errors in HiveServer2's log."
              .formatted(rows, maxRows == minRows ? "" : "at least ", minRows),
          null);
    }
    return parts;
  }
}
