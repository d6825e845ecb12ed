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
import io.combline.core.spi.Block;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.StagingFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state that the next commit will hold, together with its block of staged lines. The {@code
 * Committer} seals it, and it then goes on as the commit after. Every method fails unless it is
 * called on the owner's thread.
 */
public final class PendingCommit {
  /** A commit, ready to be written. */
  public record Sealed(SourceState state, Map<Folder, StagingFile> files, Block block) {}

  private final Map<Long, Table> tables = new TreeMap<>();
  private final Map<Long, History> histories = new TreeMap<>();
  private final DroppedTables dropped = new DroppedTables();
  private final List<Consumer<Block>> blockReaders = new ArrayList<>();
  private final Map<TableName, Long> ids = new HashMap<>();
  private final Map<Folder, Retired> retired = new LinkedHashMap<>();
  private final SourceStorage storage;
  private final Runnable threadCheck;

  /** The ids of the tables whose name or published name has changed, until someone takes them. */
  private final Set<Long> renamed = new LinkedHashSet<>();

  private SourceState sealed;
  private Block block;
  private long lastTableId;
  private @Nullable ServerIdentity server;
  private long edits;
  private boolean edited;
  private long completeThroughMillis;

  PendingCommit(SourceState start, SourceStorage storage, Runnable threadCheck) {
    this.storage = storage;
    this.threadCheck = threadCheck;
    this.sealed = start;
    this.block = storage.newBlock(start.seqno());
    load(start);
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

  /** The tables as they are now. */
  public SourceState current() {
    threadCheck.run();
    return state(sealed.position());
  }

  /** Goes back to a state that {@link #current} has returned since the last seal. */
  public void restore(SourceState earlier) {
    threadCheck.run();
    load(earlier);
    edits++;
  }

  private void load(SourceState state) {
    renamed.addAll(tables.keySet());
    renamed.addAll(state.tables().keySet());
    tables.clear();
    ids.clear();
    retired.clear();
    histories.clear();
    histories.putAll(state.histories());
    tables.putAll(state.tables());
    dropped.replaceAll(state.dropped().values());
    server = state.server();
    state.sourceTables().forEach(table -> ids.put(table.name(), table.id()));
    state.retired().forEach(entry -> retired.put(entry.folder(), entry));
    lastTableId = state.lastTableId();
  }

  public SourceState sealed() {
    threadCheck.run();
    return sealed;
  }

  public long nextCommit() {
    threadCheck.run();
    return sealed.commit() + 1;
  }

  public Block block() {
    threadCheck.run();
    return block;
  }

  /** Moves whenever a table does. */
  public long edits() {
    threadCheck.run();
    return edits;
  }

  /** Whether there is more to commit than lines and a position. */
  public boolean edited() {
    threadCheck.run();
    return edited;
  }

  /** It has every transaction that committed before this time. */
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

  /** Each is shown every block just before it is sealed. */
  public List<Consumer<Block>> blockReaders() {
    threadCheck.run();
    return blockReaders;
  }

  public long newTableId() {
    threadCheck.run();
    return ++lastTableId;
  }

  public Collection<Table> tables() {
    threadCheck.run();
    return List.copyOf(tables.values());
  }

  public List<Table> sourceTables() {
    threadCheck.run();
    return tables.values().stream()
        .filter(table -> table.id() != SourceState.TRANSACTIONS)
        .toList();
  }

  public Optional<Table> table(long id) {
    threadCheck.run();
    return Optional.ofNullable(tables.get(id));
  }

  public Optional<Table> table(TableName name) {
    threadCheck.run();
    return Optional.ofNullable(ids.get(name)).map(tables::get);
  }

  /** Adds or replaces a table, and retires the folders that it no longer has. */
  public void put(Table table) {
    threadCheck.run();
    Table old = tables.get(table.id());
    if (old == null
        || !old.name().equals(table.name())
        || !Objects.equals(old.publishedName(), table.publishedName())) {
      renamed.add(table.id());
    }
    Set<Folder> kept = folders(table);
    tableOrDropped(table.id()).ifPresent(earlier -> forget(earlier, kept));
    dropped.remove(table.id());
    kept.forEach(retired::remove);
    tables.put(table.id(), table);
    if (table.id() != SourceState.TRANSACTIONS) {
      ids.put(table.name(), table.id());
    }
    edit();
  }

  /** Returns the ids of the tables that have come, gone or changed a name since the last call. */
  List<Long> takeRenamed() {
    threadCheck.run();
    List<Long> taken = List.copyOf(renamed);
    renamed.clear();
    return taken;
  }

  public void remove(Table table) {
    threadCheck.run();
    forget(table, Set.of());
    tables.remove(table.id());
    renamed.add(table.id());
    dropped.remove(table.id());
    edit();
  }

  public Collection<DroppedTable> dropped() {
    threadCheck.run();
    return List.copyOf(dropped.byId().values());
  }

  /** Whether a dropped table is published under a name of the form {@code database.table}. */
  boolean hasDroppedView(String name) {
    threadCheck.run();
    return dropped.hasView(name);
  }

  /** The newest dropped table that had a name in the source. */
  Optional<Table> lastDroppedAs(TableName name) {
    threadCheck.run();
    return dropped.newestNamed(name);
  }

  /** Moves a table among the dropped ones, or replaces one there. */
  public void put(DroppedTable kept) {
    threadCheck.run();
    Table table = kept.table();
    tableOrDropped(table.id()).ifPresent(old -> forget(old, folders(table)));
    tables.remove(table.id());
    renamed.add(table.id());
    dropped.put(kept);
    edit();
  }

  public Optional<Table> tableOrDropped(long id) {
    threadCheck.run();
    return table(id).or(() -> Optional.ofNullable(dropped.byId().get(id)).map(DroppedTable::table));
  }

  /** Replaces a table where it is, whether or not it is dropped. */
  public void update(Table table) {
    threadCheck.run();
    DroppedTable kept = dropped.byId().get(table.id());
    if (kept == null) {
      put(table);
    } else {
      put(kept.withTable(table));
    }
  }

  /** Every folder that is in force or retired. */
  public Set<Folder> knownFolders() {
    threadCheck.run();
    Set<Folder> known = new HashSet<>(retired.keySet());
    tables.values().forEach(table -> known.addAll(folders(table)));
    dropped.byId().values().forEach(kept -> known.addAll(folders(kept.table())));
    histories.values().forEach(history -> known.addAll(folders(history)));
    return known;
  }

  private void forget(Table old, Set<Folder> kept) {
    ids.remove(old.name(), old.id());
    retireAllBut(folders(old), kept);
  }

  private void retireAllBut(Set<Folder> folders, Set<Folder> kept) {
    for (Folder folder : folders) {
      boolean goesWithVersion =
          folder.kind() != Folder.Kind.VERSION
              && !kept.contains(Folder.version(folder.tableId(), folder.version()));
      if (!kept.contains(folder) && !goesWithVersion) {
        retire(folder);
      }
    }
  }

  private static Set<Folder> folders(Table table) {
    return setOf(table.fileSets().stream().flatMap(fileSet -> fileSet.folders(table.id())));
  }

  private static Set<Folder> folders(History history) {
    return setOf(history.stored().folders(history.id()));
  }

  private static Set<Folder> setOf(Stream<Folder> folders) {
    return folders.collect(Collectors.toCollection(LinkedHashSet::new));
  }

  public Collection<History> histories() {
    threadCheck.run();
    return List.copyOf(histories.values());
  }

  public Optional<History> history(long id) {
    threadCheck.run();
    return Optional.ofNullable(histories.get(id));
  }

  /** As for a table. The grace period of the tables' folders that it lets go of is yet to come. */
  public void put(History history) {
    threadCheck.run();
    Set<Folder> kept = folders(history);
    history(history.id()).ifPresent(old -> forget(old, kept, uncompactedFolders(history)));
    kept.forEach(retired::remove);
    histories.put(history.id(), history);
    edit();
  }

  public void remove(History history) {
    threadCheck.run();
    forget(history, Set.of(), Set.of());
    histories.remove(history.id());
    edit();
  }

  private void forget(History old, Set<Folder> kept, Set<Folder> stillUncompacted) {
    retireAllBut(folders(old), kept);
    for (Folder folder : uncompactedFolders(old)) {
      if (!stillUncompacted.contains(folder) && retired.remove(folder) != null) {
        retire(folder);
      }
    }
  }

  /** The tables' folders that a history reads. */
  private static Set<Folder> uncompactedFolders(History history) {
    return setOf(
        history.uncompacted().values().stream()
            .flatMap(changes -> changes.fileSet().folders(changes.tableId())));
  }

  public void retire(Folder folder) {
    threadCheck.run();
    retired.putIfAbsent(folder, new Retired(folder, nextCommit(), 0));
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
              tableOrDropped(id).ifPresent(table -> listed.addAll(folders(table)));
              history(id).ifPresent(history -> listed.addAll(folders(history)));
            });
    folders.stream().filter(folder -> !listed.contains(folder)).forEach(this::retire);
  }

  /** Retires a folder that nothing reads, with a grace period that begins at a given time. */
  void retireFrom(Folder folder, long millis) {
    retired.put(folder, new Retired(folder, nextCommit(), millis));
    edit();
  }

  public List<Retired> retired() {
    threadCheck.run();
    return List.copyOf(retired.values());
  }

  /** Starts the grace period of what Hive has stopped reading by that commit. */
  public void startGracePeriods(long commit, long nowMillis) {
    threadCheck.run();
    List<Retired> unlisted =
        retired.values().stream()
            .filter(one -> one.unreadSinceMillis() == 0 && one.commit() <= commit)
            .toList();
    Set<Folder> stillRead =
        unlisted.isEmpty()
            ? Set.of()
            : setOf(histories.values().stream().flatMap(one -> uncompactedFolders(one).stream()));
    for (Retired entry : unlisted) {
      if (!stillRead.contains(entry.folder())) {
        retired.put(entry.folder(), new Retired(entry.folder(), entry.commit(), nowMillis));
        edit();
      }
    }
  }

  public void deleted(List<Folder> folders) {
    threadCheck.run();
    folders.forEach(retired::remove);
    edit();
  }

  private void edit() {
    edits++;
    edited = true;
  }

  /** Ends the block at a position, and starts the next. */
  public Sealed seal(Position position, long nowMillis) {
    threadCheck.run();
    blockReaders.forEach(reader -> reader.accept(block));
    Map<Folder, StagingFile> files = new LinkedHashMap<>();
    Map<Long, Set<Long>> historiesByTable = historiesByTable();
    for (StagingFile file : block.files()) {
      Segment fresh = Segment.empty(nextCommit(), file.version(), nowMillis);
      Optional<Segment> own =
          tableOrDropped(file.tableId()).flatMap(table -> stage(table, file, fresh));
      Segment segment = own.orElse(fresh.plus(file.describe(nextCommit()), file.hasPartialRows()));
      // Only a history needs the lines of a version that was superseded within the block.
      if (addToHistories(historiesByTable.getOrDefault(file.tableId(), Set.of()), file, segment)
          || own.isPresent()) {
        files.put(Folder.segment(file.tableId(), file.version(), segment.id()), file);
      }
    }
    Sealed result = new Sealed(state(position), files, block);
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
                .plus(file.describe(nextCommit()), file.hasPartialRows());
        update(table.withFileSet(fileSet.withSegment(open).plusRawColumns(file.rawColumns())));
        return Optional.of(open);
      }
    }
    return Optional.empty();
  }

  /** For each table, the ids of the histories that have yet to compact some of its files. */
  private Map<Long, Set<Long>> historiesByTable() {
    Map<Long, Set<Long>> byTable = new HashMap<>();
    for (History history : histories.values()) {
      for (UncompactedChanges changes : history.uncompacted().values()) {
        byTable.computeIfAbsent(changes.tableId(), id -> new TreeSet<>()).add(history.id());
      }
    }
    return byTable;
  }

  /** Tells the histories that need a file's lines where they are. False if none does. */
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
        tables,
        retired(),
        histories,
        sealed.withoutHive(),
        dropped.byId(),
        server);
  }
}
