package io.combline.workflows.state;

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
import io.combline.core.spi.StagingFile;
import io.combline.hdfs.staging.CsvBlock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state that the next commit will hold, with its block. For the owner's thread only. */
public final class Draft {
  /** A commit, ready to be written. */
  public record Sealed(SourceState state, Map<Folder, StagingFile> files, Block block) {}

  private final Map<Long, Table> tables = new TreeMap<>();
  private final Map<Long, History> histories = new TreeMap<>();
  private final Map<Long, DroppedTable> dropped = new TreeMap<>();
  private final List<Consumer<Block>> blockReaders = new ArrayList<>();
  private final Map<TableName, Long> ids = new HashMap<>();
  private final Map<Folder, Retired> retired = new LinkedHashMap<>();
  private SourceState sealed;
  private Block block;
  private long lastTableId;
  private @Nullable ServerIdentity server;
  private long edits;
  private boolean edited;
  private long completeThroughMillis;

  public Draft(SourceState start) {
    this.sealed = start;
    this.block = new CsvBlock(start.seqno());
    load(start);
  }

  /** The tables as they are now. */
  public SourceState snapshot() {
    return state(sealed.position());
  }

  /** Goes back to a snapshot taken since the last seal. */
  public void restore(SourceState snapshot) {
    load(snapshot);
    edits++;
  }

  private void load(SourceState state) {
    tables.clear();
    ids.clear();
    retired.clear();
    histories.clear();
    histories.putAll(state.histories());
    tables.putAll(state.tables());
    dropped.clear();
    dropped.putAll(state.dropped());
    server = state.server();
    state.sourceTables().forEach(table -> ids.put(table.name(), table.id()));
    state.retired().forEach(entry -> retired.put(entry.folder(), entry));
    lastTableId = state.lastTableId();
  }

  public SourceState sealed() {
    return sealed;
  }

  public long nextCommit() {
    return sealed.commit() + 1;
  }

  public Block block() {
    return block;
  }

  /** Moves whenever a table does. */
  public long edits() {
    return edits;
  }

  /** Whether there is more to commit than lines and a position. */
  public boolean edited() {
    return edited;
  }

  /** It has every transaction that committed before this time. */
  public long completeThroughMillis() {
    return completeThroughMillis;
  }

  public void completeThrough(long millis) {
    completeThroughMillis = Math.max(completeThroughMillis, millis);
  }

  public Optional<ServerIdentity> server() {
    return Optional.ofNullable(server);
  }

  public void server(ServerIdentity read) {
    if (!read.equals(server)) {
      server = read;
      edit();
    }
  }

  /** Each is shown every block just before it is sealed. */
  public List<Consumer<Block>> blockReaders() {
    return blockReaders;
  }

  public long newTableId() {
    return ++lastTableId;
  }

  public Collection<Table> tables() {
    return List.copyOf(tables.values());
  }

  public List<Table> sourceTables() {
    return tables.values().stream()
        .filter(table -> table.id() != SourceState.TRANSACTIONS)
        .toList();
  }

  public Optional<Table> table(long id) {
    return Optional.ofNullable(tables.get(id));
  }

  public Optional<Table> table(TableName name) {
    return Optional.ofNullable(ids.get(name)).map(tables::get);
  }

  /** Adds or replaces a table, and retires the folders that it no longer has. */
  public void put(Table table) {
    Set<Folder> kept = folders(table);
    tableOrDropped(table.id()).ifPresent(old -> forget(old, kept));
    dropped.remove(table.id());
    retired.keySet().removeAll(kept);
    tables.put(table.id(), table);
    if (table.id() != SourceState.TRANSACTIONS) {
      ids.put(table.name(), table.id());
    }
    edit();
  }

  public void remove(Table table) {
    forget(table, Set.of());
    tables.remove(table.id());
    dropped.remove(table.id());
    edit();
  }

  public Collection<DroppedTable> dropped() {
    return List.copyOf(dropped.values());
  }

  /** Moves a table among the dropped ones, or replaces one there. */
  public void put(DroppedTable kept) {
    Table table = kept.table();
    tableOrDropped(table.id()).ifPresent(old -> forget(old, folders(table)));
    tables.remove(table.id());
    dropped.put(table.id(), kept);
    edit();
  }

  public Optional<Table> tableOrDropped(long id) {
    return table(id).or(() -> Optional.ofNullable(dropped.get(id)).map(DroppedTable::table));
  }

  /** Replaces a table where it is, whether or not it is dropped. */
  public void update(Table table) {
    DroppedTable kept = dropped.get(table.id());
    if (kept == null) {
      put(table);
    } else {
      put(kept.withTable(table));
    }
  }

  /** Every folder that is in force or retired. */
  public Set<Folder> knownFolders() {
    Set<Folder> known = new HashSet<>(retired.keySet());
    tables.values().forEach(table -> known.addAll(folders(table)));
    dropped.values().forEach(kept -> known.addAll(folders(kept.table())));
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

  public static Set<Folder> folders(Table table) {
    return setOf(table.fileSets().stream().flatMap(fileSet -> fileSet.folders(table.id())));
  }

  public static Set<Folder> folders(History history) {
    return setOf(history.stored().folders(history.id()));
  }

  private static Set<Folder> setOf(Stream<Folder> folders) {
    return folders.collect(Collectors.toCollection(LinkedHashSet::new));
  }

  public Collection<History> histories() {
    return List.copyOf(histories.values());
  }

  public Optional<History> history(long id) {
    return Optional.ofNullable(histories.get(id));
  }

  /** As for a table. The grace period of the tables' folders that it lets go of is yet to come. */
  public void put(History history) {
    Set<Folder> kept = folders(history);
    history(history.id()).ifPresent(old -> forget(old, kept, uncompactedFolders(history)));
    retired.keySet().removeAll(kept);
    histories.put(history.id(), history);
    edit();
  }

  public void remove(History history) {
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
    retired.putIfAbsent(folder, new Retired(folder, nextCommit(), 0));
    edit();
  }

  /** Retires a folder that nothing reads, with a grace period that begins at a given time. */
  void retireFrom(Folder folder, long millis) {
    retired.put(folder, new Retired(folder, nextCommit(), millis));
    edit();
  }

  public List<Retired> retired() {
    return List.copyOf(retired.values());
  }

  /** Starts the grace period of what Hive has stopped reading by that commit. */
  public void published(long commit, long nowMillis) {
    Set<Folder> stillRead =
        setOf(histories.values().stream().flatMap(one -> uncompactedFolders(one).stream()));
    for (Retired entry : retired()) {
      if (entry.unreadSinceMillis() == 0
          && entry.commit() <= commit
          && !stillRead.contains(entry.folder())) {
        retired.put(entry.folder(), new Retired(entry.folder(), entry.commit(), nowMillis));
        edit();
      }
    }
  }

  public void deleted(List<Folder> folders) {
    folders.forEach(retired::remove);
    edit();
  }

  private void edit() {
    edits++;
    edited = true;
  }

  /** Ends the block at a position, and starts the next. */
  public Sealed seal(Position position, long nowMillis) {
    blockReaders.forEach(reader -> reader.accept(block));
    Map<Folder, StagingFile> files = new LinkedHashMap<>();
    for (StagingFile file : block.files()) {
      Segment fresh = Segment.empty(nextCommit(), file.version(), nowMillis);
      Optional<Segment> own =
          tableOrDropped(file.tableId()).flatMap(table -> stage(table, file, fresh));
      Segment segment = own.orElse(fresh.plus(file.describe(nextCommit()), file.hasPartialRows()));
      // Only a history needs the lines of a version that was superseded within the block.
      if (changes(file, segment) || own.isPresent()) {
        files.put(Folder.segment(file.tableId(), file.version(), segment.id()), file);
      }
    }
    Sealed result = new Sealed(state(position), files, block);
    sealed = result.state();
    block = new CsvBlock(sealed.seqno());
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

  /** Tells the histories that need a file's lines where they are. False if none does. */
  private boolean changes(StagingFile file, Segment segment) {
    boolean needed = false;
    for (History history : histories()) {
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
        dropped,
        server);
  }
}
