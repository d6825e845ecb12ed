package io.combline.engine;

import io.combline.core.model.Column;
import io.combline.core.model.FaultReport;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.RowFilter;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.Activity;
import io.combline.core.spi.Block;
import io.combline.core.spi.ColumnScan;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.CommitWriter;
import io.combline.core.spi.DamagedFileException;
import io.combline.core.spi.FaultReports;
import io.combline.core.spi.Lease;
import io.combline.core.spi.Mailbox;
import io.combline.core.spi.Marks;
import io.combline.core.spi.PartWriter;
import io.combline.core.spi.PauseFlag;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.StagingFile;
import io.combline.core.spi.TableFiles;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.FileIO;
import io.combline.hdfs.io.SourceFolder;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The product's storage on the files in memory, with parts as text. It reports each commit to the
 * {@link Promises} at the moment that it takes effect.
 */
final class ObservedStorage implements SourceStorage {
  private final SimulatedProcess process;
  private final Simulation simulation;
  private final Promises promises;
  private final SourceFolder folder;
  private final FolderStorage real;
  private Promises.Commit writing;

  ObservedStorage(SimulatedProcess process, Simulation simulation) {
    this.process = process;
    this.simulation = simulation;
    this.promises = simulation.promises;
    FileIO files =
        new FlakyFileIO(
            process, simulation.files, this::afterPut, simulation.sabotage == Sabotage.FENCE);
    this.folder = new SourceFolder(files, simulation.threads, simulation.random.split());
    this.real = new FolderStorage(folder);
  }

  private void afterPut(String path) {
    if (path.startsWith("commits/")) {
      promises.manifestWasPut(writing);
    }
  }

  @Override
  public CommitWriter newCommitWriter() {
    CommitWriter writer = real.newCommitWriter();
    return new CommitWriter() {
      @Override
      public CommitLog.Head recover(Runnable keepAlive) {
        CommitLog.Head head = writer.recover(keepAlive);
        promises.recovered(head);
        return new CommitLog.Head(
            head.state().map(ObservedStorage.this::perhapsExpired), head.commit(), head.damage());
      }

      @Override
      public void commit(SourceState state, Map<Folder, StagingFile> files) {
        if (writing == null || writing.state() != state) {
          writing = new Promises.Commit(process, state, List.copyOf(files.keySet()));
        }
        if (process.happens(Hazard.CHECKPOINT)) {
          writer.requestCheckpoint();
        }
        writer.commit(state, files);
        promises.acknowledged(writing);
      }

      @Override
      public void requestCheckpoint() {
        writer.requestCheckpoint();
      }
    };
  }

  @Override
  public ColumnScan scan(long tableId, TableFileSet fileSet, List<Integer> columnIds) {
    ColumnScan staged = real.scan(tableId, fileSet, columnIds);
    List<Integer> ids = fileSet.schema().columns().stream().map(Column::id).toList();
    return new ColumnScan() {
      @Override
      public void readBase(RowFilter filter, Consumer<TypedRow> rows) {
        process.call(Hazard.STORAGE_ERROR);
        simulation.count(Simulation.Scenario.LOOKUP);
        // An owner that has been deposed may find its parts deleted.
        for (Part part : fileSet.parts()) {
          String path = Folder.part(tableId, part.version(), part.id()).path();
          if (!simulation.files.below(path).containsKey(path + "/" + part.files().get(0).name())) {
            throw new DamagedFileException("the file memory:" + path + " is lost");
          }
        }
        for (List<String> row :
            Rows.of(simulation.files, tableId, fileSet.withSegments(List.of()), 0).list()) {
          if (filter.matches().test(Arrays.asList(values(row, filter.columns())))) {
            rows.accept(TypedRow.ofBase(values(row, columnIds)));
          }
        }
      }

      private Object[] values(List<String> row, List<Integer> wanted) {
        return wanted.stream()
            .map(id -> row.get(ids.indexOf(id)))
            .map(text -> text.equals(Rows.NULL) ? null : Long.valueOf(text))
            .toArray();
      }

      @Override
      public void readLines(List<StagingFile> uncommitted, Consumer<TypedRow> lines) {
        staged.readLines(uncommitted, lines);
      }
    };
  }

  /** Without Hive, the upgrade from format 1 may find that some tables lack rows. */
  private SourceState perhapsExpired(SourceState state) {
    Map<Long, Table> tables = new HashMap<>(state.tables());
    for (Table table : state.sourceTables()) {
      if (!state.views().published()
          && table.served() != null
          && process.happens(Hazard.EXPIRED_BASE)) {
        tables.put(table.id(), table.withServed(table.served().lackingRows()));
        simulation.count(Simulation.Scenario.EXPIRED_BASE);
      }
    }
    return new SourceState(
        state.identity(),
        state.commit(),
        state.seqno(),
        state.position(),
        state.lastTableId(),
        tables,
        state.retired(),
        state.histories(),
        state.views(),
        state.dropped(),
        state.server());
  }

  @Override
  public TableFiles files() {
    TableFiles files = real.files();
    return new TableFiles() {
      @Override
      public PartWriter newPart(Folder part, SchemaVersion version, Runnable afterRow) {
        return new TextPartWriter(folder, part, afterRow);
      }

      @Override
      public List<Folder> parts() {
        return files.parts();
      }

      @Override
      public List<Folder> versions() {
        return files.versions();
      }

      @Override
      public Optional<StagedLines> stagedBy(long commit) {
        return files.stagedBy(commit);
      }

      @Override
      public List<FaultReport> compareListings(SourceState state) {
        return files.compareListings(state);
      }

      @Override
      public void requireIntact(long tableId, TableFileSet fileSet) {
        files.requireIntact(tableId, fileSet);
      }

      @Override
      public boolean hasTombstone(Folder place) {
        return files.hasTombstone(place);
      }

      @Override
      public void delete(Folder retired, Predicate<Folder> needsTombstone) {
        try {
          files.delete(retired, needsTombstone);
        } finally {
          if (!promises.madeLastCommit(process)) {
            simulation.lateTombstones.addAll(simulation.files.below(retired.path()).keySet());
          }
        }
      }

      @Override
      public List<Folder> tombstones() {
        return files.tombstones();
      }

      @Override
      public void deleteTable(long tableId) {
        files.deleteTable(tableId);
      }
    };
  }

  @Override
  public URI location() {
    return real.location();
  }

  @Override
  public CommitLog commits() {
    return real.commits();
  }

  @Override
  public Block newBlock(long seqno) {
    return real.newBlock(seqno);
  }

  @Override
  public Lease newLease() {
    return real.newLease();
  }

  @Override
  public Mailbox mailbox() {
    return real.mailbox();
  }

  @Override
  public Marks marks() {
    return real.marks();
  }

  @Override
  public Activity activity() {
    return real.activity();
  }

  @Override
  public FaultReports faults() {
    return real.faults();
  }

  @Override
  public PauseFlag pauseFlag() {
    return real.pauseFlag();
  }
}
