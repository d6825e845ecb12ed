package io.combline.engine.state;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.Position;
import io.combline.core.model.Retired;
import io.combline.core.model.Segment;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.UncompactedChanges;
import io.combline.core.model.ViewState;
import io.combline.core.spi.Block;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.StagingFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state that the next commit will hold, together with its block of staged lines. Capture,
 * copies and merges all work by editing it. Next in a change's way is {@code Committer}, which
 * decides when to {@link #seal} it. The same object then goes on as the commit after that one.
 *
 * <p>A folder that an edit takes out of the state is retired: it stays in storage until no reader
 * can need it. Every method fails unless it is called on the owner's thread.
 */
public final class PendingCommit {
  /**
   * A commit that is ready to be written, with its staging files by the segment that each joins.
   *
   * @param written its writer completes this once all of it is in storage
   */
  public record Sealed(
      SourceState state,
      Map<Folder, StagingFile> files,
      Block block,
      CompletableFuture<Boolean> written) {}

  private final UndoableMap<Long, Table> tables = new UndoableMap<>(TreeMap::new);
  private final UndoableMap<Long, History> histories = new UndoableMap<>(TreeMap::new);
  private final DroppedTables dropped = new DroppedTables();
  private final List<Consumer<Block>> blockReaders = new ArrayList<>();
  private final Map<TableName, Long> ids = new HashMap<>();
  private final RetiredFolders retirements = new RetiredFolders(this::nextCommit);
  private final UndoableMap<Folder, Retired> retired = retirements.entries();
  private final List<UndoableMap<?, ?>> undoable =
      List.of(tables, histories, dropped.byId(), retired);
  private final SourceStorage storage;
  private final Runnable threadCheck;

  private final List<TableWatch> watches = new ArrayList<>();
  private SourceState sealed;
  private CompletableFuture<Boolean> sealedWritten = CompletableFuture.completedFuture(true);
  private Block block;
  private long lastTableId;

  /** This is empty unless a transaction is open. */
  private OptionalLong lastTableIdBeforeTransaction = OptionalLong.empty();

  private ViewState views;
  private @Nullable ServerIdentity server;
  private long edits;
  private boolean edited;
  private long completeThroughMillis;

  PendingCommit(SourceState start, SourceStorage storage, Runnable threadCheck) {
    this.storage = storage;
    this.threadCheck = threadCheck;
    this.sealed = start;
    this.views = start.views();
    this.block = storage.newBlock(start.seqno());
    this.server = start.server();
    this.lastTableId = start.lastTableId();
    start.retired().forEach(entry -> retired.put(entry.folder(), entry));
    load(start.tables(), start.histories(), start.dropped());
  }

  /** Makes a pending commit that belongs to the caller's thread, where there is no owner yet. */
  public static PendingCommit forOneThread(SourceState start, SourceStorage storage) {
    Thread thread = Thread.currentThread();
    return new PendingCommit(
        start,
        storage,
        () -> {
          if (!thread.equals(Thread.currentThread())) {
            throw new IllegalStateException("Only " + thread + " may touch this pending commit");
          }
        });
  }

  /** Throws unless the caller may use this pending commit. */
  public void requireOwnerThread() {
    threadCheck.run();
  }

  /**
   * Returns the state as it is now, without the block's lines. This copies the list of all tables.
   */
  public SourceState current() {
    threadCheck.run();
    return state(sealed.position());
  }

  private void load(
      Map<Long, Table> newTables,
      Map<Long, History> newHistories,
      Map<Long, DroppedTable> newDropped) {
    allTableIds().forEach(this::notifyWatches);
    tables.reset(newTables);
    histories.reset(newHistories);
    dropped.reset(newDropped);
    ids.clear();
    newTables.values().stream()
        .filter(PendingCommit::isSourceTable)
        .forEach(table -> ids.put(table.name(), table.id()));
    allTableIds().forEach(this::notifyWatches);
  }

  private static boolean isSourceTable(Table table) {
    return table.id() != SourceState.TRANSACTIONS;
  }

  private Stream<Long> allTableIds() {
    return Stream.of(
            tables.view().keySet().stream(),
            dropped.byId().view().keySet().stream(),
            histories.view().values().stream().map(History::tableId))
        .flatMap(some -> some);
  }

  /** Returns a new watch, which lives as long as this pending commit. */
  public TableWatch watchTables() {
    threadCheck.run();
    TableWatch watch = new TableWatch(threadCheck);
    allTableIds().forEach(watch::add);
    watches.add(watch);
    return watch;
  }

  private void notifyWatches(long tableId) {
    watches.forEach(watch -> watch.add(tableId));
  }

  /**
   * Begins to remember edits, so that those of a source transaction that is not read to its end can
   * be undone. It does nothing if a transaction is open. The block undoes its own lines.
   */
  public void beginTransaction() {
    threadCheck.run();
    if (lastTableIdBeforeTransaction.isEmpty()) {
      lastTableIdBeforeTransaction = OptionalLong.of(lastTableId);
      undoable.forEach(UndoableMap::beginTransaction);
    }
  }

  /** Whether the state differs from that before the open transaction. */
  public boolean changedInTransaction() {
    threadCheck.run();
    return lastTableIdBeforeTransaction.orElse(lastTableId) != lastTableId
        || undoable.stream().anyMatch(UndoableMap::changedInTransaction);
  }

  public Optional<Table> tableBeforeTransaction(long id) {
    threadCheck.run();
    return tables.beforeTransaction(id);
  }

  /**
   * Returns, in order, the ids of the tables that the open transaction has added, changed or
   * removed.
   */
  public List<Long> tableIdsInTransaction() {
    threadCheck.run();
    return tables.keysWrittenInTransaction().stream().sorted().toList();
  }

  /** Returns the earlier states of the tables that the open transaction has changed or removed. */
  public Stream<Table> tablesBeforeTransaction() {
    return tableIdsInTransaction().stream().flatMap(id -> tableBeforeTransaction(id).stream());
  }

  /** Keeps the edits of the open transaction. */
  public void endTransaction() {
    threadCheck.run();
    lastTableIdBeforeTransaction = OptionalLong.empty();
    undoable.forEach(UndoableMap::endTransaction);
  }

  /** Undoes the edits of the open transaction, if there is one. */
  public void rollbackTransaction() {
    threadCheck.run();
    if (lastTableIdBeforeTransaction.isPresent()) {
      lastTableId = lastTableIdBeforeTransaction.getAsLong();
      retired.reset(retired.allBeforeTransaction());
      load(
          tables.allBeforeTransaction(),
          histories.allBeforeTransaction(),
          dropped.byId().allBeforeTransaction());
      endTransaction();
      edits++;
    }
  }

  /** The state of the last commit that was sealed, which may not be in storage yet. */
  public SourceState sealed() {
    threadCheck.run();
    return sealed;
  }

  /** This is done once the last sealed commit is in storage. */
  public CompletableFuture<Boolean> sealedWritten() {
    threadCheck.run();
    return sealedWritten;
  }

  public long nextCommit() {
    threadCheck.run();
    return sealed.commit() + 1;
  }

  public Block block() {
    threadCheck.run();
    return block;
  }

  /** Returns a counter that grows with every edit and every seal, so that callers can cache. */
  public long edits() {
    threadCheck.run();
    return edits;
  }

  /** Whether there is more to commit than lines and a position. */
  public boolean edited() {
    threadCheck.run();
    return edited;
  }

  /** Returns a time before which the pending commit has every transaction of the source. */
  public long completeThroughMillis() {
    threadCheck.run();
    return completeThroughMillis;
  }

  public void completeThrough(long millis) {
    threadCheck.run();
    completeThroughMillis = Math.max(completeThroughMillis, millis);
  }

  public Optional<ServerIdentity> server() {
    threadCheck.run();
    return Optional.ofNullable(server);
  }

  public void server(ServerIdentity read) {
    threadCheck.run();
    if (!read.equals(server)) {
      server = read;
      edit();
    }
  }

  public void views(ViewState changed) {
    threadCheck.run();
    views = changed;
    edit();
  }

  /** Shows a reader each block just before it is sealed, until the reader is removed. */
  public void addBlockReader(Consumer<Block> reader) {
    threadCheck.run();
    blockReaders.add(reader);
  }

  public void removeBlockReader(Consumer<Block> reader) {
    threadCheck.run();
    blockReaders.remove(reader);
  }

  public long newTableId() {
    threadCheck.run();
    return ++lastTableId;
  }

  public Collection<Table> tables() {
    threadCheck.run();
    return List.copyOf(tables.view().values());
  }

  public List<Table> sourceTables() {
    threadCheck.run();
    return tables.view().values().stream().filter(PendingCommit::isSourceTable).toList();
  }

  public Optional<Table> table(long id) {
    threadCheck.run();
    return tables.get(id);
  }

  public Optional<Table> table(TableName name) {
    threadCheck.run();
    return Optional.ofNullable(ids.get(name)).flatMap(tables::get);
  }

  /** Adds or replaces a table, and retires the folders that it no longer has. */
  public void put(Table table) {
    threadCheck.run();
    Optional<Table> old = tableOrDropped(table.id());
    old.ifPresent(earlier -> ids.remove(earlier.name(), earlier.id()));
    retirements.replace(table.id(), old.map(Table::fileSets).orElse(List.of()), table.fileSets());
    dropped.remove(table.id());
    tables.put(table.id(), table);
    if (isSourceTable(table)) {
      ids.put(table.name(), table.id());
    }
    edit(table.id());
  }

  public void remove(Table table) {
    threadCheck.run();
    forget(table, List.of());
    tables.remove(table.id());
    dropped.remove(table.id());
    edit(table.id());
  }

  public Collection<DroppedTable> dropped() {
    threadCheck.run();
    return List.copyOf(dropped.byId().view().values());
  }

  /** Whether a dropped table is published under a name of the form {@code database.table}. */
  boolean hasDroppedView(String name) {
    threadCheck.run();
    return dropped.hasView(name);
  }

  /** Returns the last dropped table that had this name in the source. */
  Optional<Table> lastDroppedAs(TableName name) {
    threadCheck.run();
    return dropped.newestNamed(name);
  }

  /** Makes a table a dropped one, or replaces a dropped one. */
  public void put(DroppedTable kept) {
    threadCheck.run();
    Table table = kept.table();
    tableOrDropped(table.id()).ifPresent(old -> forget(old, table.fileSets()));
    tables.remove(table.id());
    dropped.put(kept);
    edit(table.id());
  }

  public Optional<DroppedTable> dropped(long id) {
    threadCheck.run();
    return dropped.byId().get(id);
  }

  public Optional<Table> tableOrDropped(long id) {
    threadCheck.run();
    return table(id).or(() -> dropped.byId().get(id).map(DroppedTable::table));
  }

  /** Replaces a table, which stays dropped if it was. */
  public void update(Table table) {
    threadCheck.run();
    DroppedTable kept = dropped.byId().get(table.id()).orElse(null);
    if (kept == null) {
      put(table);
    } else {
      put(kept.withTable(table));
    }
  }

  /** Returns every folder that the state lists, including the retired ones. */
  public Set<Folder> knownFolders() {
    threadCheck.run();
    Set<Folder> known = new HashSet<>(retired.view().keySet());
    tables.view().values().forEach(table -> known.addAll(RetiredFolders.folders(table)));
    dropped
        .byId()
        .view()
        .values()
        .forEach(kept -> known.addAll(RetiredFolders.folders(kept.table())));
    histories.view().values().forEach(history -> known.addAll(RetiredFolders.folders(history)));
    return known;
  }

  private void forget(Table old, List<TableFileSet> kept) {
    ids.remove(old.name(), old.id());
    retirements.replace(old.id(), old.fileSets(), kept);
  }

  public Collection<History> histories() {
    threadCheck.run();
    return List.copyOf(histories.view().values());
  }

  public Optional<History> history(long id) {
    threadCheck.run();
    return histories.get(id);
  }

  /** Adds or replaces a history, and retires the folders that it no longer has. */
  public void put(History history) {
    threadCheck.run();
    retirements.replace(history(history.id()), history);
    histories.put(history.id(), history);
    edit(history.tableId());
  }

  public void remove(History history) {
    threadCheck.run();
    retirements.retireAll(history);
    histories.remove(history.id());
    edit(history.tableId());
  }

  public void retire(Folder folder) {
    threadCheck.run();
    retirements.retire(folder);
    edit();
  }

  /** Retires those of one table's or history's folders that it does not list. */
  public void retireUnlisted(List<Folder> folders) {
    threadCheck.run();
    Set<Folder> listed = new HashSet<>();
    folders.stream()
        .map(Folder::tableId)
        .distinct()
        .forEach(
            id -> {
              tableOrDropped(id).ifPresent(table -> listed.addAll(RetiredFolders.folders(table)));
              history(id).ifPresent(history -> listed.addAll(RetiredFolders.folders(history)));
            });
    folders.stream().filter(folder -> !listed.contains(folder)).forEach(this::retire);
  }

  /** Retires a folder that nothing reads, with a grace period that begins at a given time. */
  void retireFrom(Folder folder, long millis) {
    threadCheck.run();
    retired.put(folder, new Retired(folder, nextCommit(), millis));
    edit();
  }

  public List<Retired> retired() {
    threadCheck.run();
    return List.copyOf(retired.view().values());
  }

  /**
   * Starts the grace period of the retired folders that the views have stopped reading by that
   * commit, except those that a history has yet to compact.
   */
  public void startGracePeriods(long commit, long nowMillis) {
    threadCheck.run();
    if (retirements.startGracePeriods(commit, nowMillis, histories.view().values())) {
      edit();
    }
  }

  void restartGracePeriods(long nowMillis) {
    threadCheck.run();
    retirements.restartGracePeriods(nowMillis);
    edit();
  }

  public void deleted(List<Folder> folders) {
    threadCheck.run();
    folders.forEach(retired::remove);
    edit();
  }

  private void edit(long tableId) {
    notifyWatches(tableId);
    edit();
  }

  private void edit() {
    edits++;
    edited = true;
  }

  /**
   * Closes the block at a log position, and starts the next. Each of its staging files joins the
   * open segment of its table, and the uncompacted changes of that table's history.
   */
  public Sealed seal(Position position, long nowMillis) {
    threadCheck.run();
    blockReaders.forEach(reader -> reader.accept(block));
    Map<Folder, StagingFile> files = new LinkedHashMap<>();
    Map<Long, Set<Long>> historiesByTable = historiesByTable();
    for (StagingFile file : block.files()) {
      Segment fresh = Segment.empty(nextCommit(), file.version(), nowMillis);
      Optional<Segment> own =
          tableOrDropped(file.tableId()).flatMap(table -> stage(table, file, fresh));
      Segment segment = own.orElse(fresh.plus(file.describe(nextCommit()), file.statistics()));
      // If a TRUNCATE or a new copy has replaced the file's version within this block, only a
      // history can still need its lines.
      if (addToHistories(historiesByTable.getOrDefault(file.tableId(), Set.of()), file, segment)
          || own.isPresent()) {
        files.put(Folder.segment(file.tableId(), file.version(), segment.id()), file);
      }
    }
    sealedWritten = new CompletableFuture<>();
    Sealed result = new Sealed(state(position), files, block, sealedWritten);
    sealed = result.state();
    block = storage.newBlock(sealed.seqno());
    edited = false;
    edits++;
    return result;
  }

  /** Adds a file to the table's open segment, if the table has its version. */
  private Optional<Segment> stage(Table table, StagingFile file, Segment fresh) {
    for (TableFileSet fileSet : table.fileSets()) {
      if (fileSet.has(file.version())) {
        Segment open =
            fileSet.segments().stream()
                .filter(segment -> segment.version() == file.version() && !segment.closed())
                .findFirst()
                .orElse(fresh)
                .plus(file.describe(nextCommit()), file.statistics());
        update(table.withFileSet(fileSet.withSegment(open).plusRawColumns(file.rawColumns())));
        return Optional.of(open);
      }
    }
    return Optional.empty();
  }

  /** Returns, by table id, the histories that have yet to compact some of that table's files. */
  private Map<Long, Set<Long>> historiesByTable() {
    Map<Long, Set<Long>> byTable = new HashMap<>();
    for (History history : histories.view().values()) {
      for (UncompactedChanges changes : history.uncompacted().values()) {
        byTable.computeIfAbsent(changes.tableId(), id -> new TreeSet<>()).add(history.id());
      }
    }
    return byTable;
  }

  /** Adds a file's segment to the histories that need its lines, and returns whether any does. */
  private boolean addToHistories(Set<Long> historyIds, StagingFile file, Segment segment) {
    boolean needed = false;
    for (long id : historyIds) {
      History history = history(id).orElseThrow();
      for (UncompactedChanges changes : history.uncompacted().values()) {
        if (changes.tableId() == file.tableId()
            && changes.until() > sealed.seqno()
            && changes.fileSet().has(file.version())) {
          TableFileSet fileSet =
              changes.fileSet().withSegment(segment).plusRawColumns(file.rawColumns());
          put(
              history(history.id())
                  .orElseThrow()
                  .withUncompacted(changes.with(fileSet, changes.columnIds())));
          needed = true;
        }
      }
    }
    return needed;
  }

  private SourceState state(Position position) {
    return new SourceState(
        sealed.identity(),
        nextCommit(),
        block.seqno(),
        position,
        lastTableId,
        tables.view(),
        retired(),
        histories.view(),
        views,
        dropped.byId().view(),
        server);
  }
}
