package io.combline.changes;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
import io.combline.core.model.Position;
import io.combline.core.model.RawValue;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.SourceState;
import io.combline.core.model.StorageLayout;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.core.model.TypedValues;
import io.combline.core.model.ViewState;
import io.combline.core.spi.Block;
import io.combline.core.spi.CommitWriter;
import io.combline.core.spi.PartWriter;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.StagingFile;
import io.combline.core.spi.TableMerger;
import io.combline.core.spi.TextValues;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.SourceFolder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes one table's parts, lines and commits to real storage, as the engine would. */
final class TestTable {
  static final long ID = 1;

  private final SourceFolder folder;
  private final FolderStorage storage;
  private final CommitWriter writer;
  private TableFileSet fileSet;
  private SourceState state;
  private Block block;
  private long lastPart;

  TestTable(SourceFolder folder, TableSchema schema) {
    this.folder = folder;
    this.storage = new FolderStorage(folder);
    this.writer = storage.newCommitWriter();
    this.fileSet =
        TableFileSet.empty(new SchemaVersion(1, schema).withTimes(TimeEncoding.MICROS), 0);
    this.block = storage.newBlock(0);
  }

  static Column column(int id, ColumnType type, String fill) {
    return new Column(id, "c" + id, "", type, true, "", fill, Map.of());
  }

  static Column column(int id, ColumnType.Kind kind) {
    return column(id, ColumnType.of(kind), null);
  }

  static TableSchema schema(List<Column> columns, Integer... key) {
    return new TableSchema(
        new TableName("shop", "t"),
        "",
        columns,
        List.of(key),
        List.of(),
        List.of(),
        99,
        false,
        Map.of());
  }

  TableFileSet fileSet() {
    return fileSet;
  }

  List<Column> columns() {
    return fileSet.schema().columns();
  }

  long lastCommit() {
    return state == null ? 0 : state.commit();
  }

  /** Returns the table as of the last commit. */
  StoredTable stored() {
    return new StoredSource(folder).at(state).table(ID, state.tables().get(ID).served());
  }

  void alter(List<Column> columns) {
    TableSchema schema = fileSet.schema().reshaped(columns, fileSet.schema().key());
    Optional<Partitioning> kept = fileSet.partitioning().filter(by -> schema.has(by.columnId()));
    addVersion(schema, kept.orElse(null));
  }

  void partition(int columnId, Partitioning.Unit unit) {
    addVersion(fileSet.schema(), new Partitioning(columnId, unit));
  }

  private void addVersion(TableSchema schema, Partitioning partitioning) {
    SchemaVersion next =
        new SchemaVersion(fileSet.newest().number() + 1, schema, new StorageLayout(partitioning));
    fileSet =
        fileSet.withVersions(Stream.concat(fileSet.versions().stream(), Stream.of(next)).toList());
  }

  /** Writes a part that is not in the table. Its values are typed, or else their stored text. */
  Part writePart(List<? extends List<?>> rows) {
    Folder place = Folder.part(ID, fileSet.newest().number(), ++lastPart);
    try (PartWriter part = storage.files().newPart(place, fileSet.newest(), () -> {})) {
      for (List<?> row : rows) {
        part.beginInsert();
        push(row, part);
      }
      fileSet = fileSet.plusRawColumns(part.rawColumns());
      return part.finish();
    }
  }

  Part addPart(List<? extends List<?>> rows) {
    Part part = writePart(rows);
    fileSet = fileSet.plusPart(part);
    return part;
  }

  /** Replaces the parts and the committed lines by these rows. */
  void merge(List<? extends List<?>> rows) {
    MergePlan plan = mergePlan();
    Part written = writePart(rows);
    fileSet = fileSet.merged(plan, List.of(written));
  }

  /** Has the product merge the committed lines, commits that, and returns the replaced parts. */
  List<Part> mergeInJava(long partBytes) {
    MergePlan plan = mergePlan();
    TableMerger.Merged merged =
        new StoredTableMerger(folder, partBytes)
            .merge(plan, () -> Folder.part(ID, fileSet.newest().number(), ++lastPart), () -> {});
    fileSet =
        fileSet.merged(
            plan.narrowed(merged.replaced(), plan.newPart(), List.of()), merged.written());
    commit();
    return merged.replaced();
  }

  /** Returns the rows of the base as of the last commit. */
  List<List<Object>> base() {
    List<List<Object>> rows = new ArrayList<>();
    stored().readBase(row -> rows.add(Arrays.asList(row.values())));
    return rows;
  }

  MergePlan mergePlan() {
    return new MergePlan(ID, fileSet, lastCommit(), block.seqno(), lastPart + 1, List.of());
  }

  void insert(List<?> row) {
    staging().beginInsert();
    endLine(row);
  }

  /** Leaves out the values that a source does not log. */
  void delete(List<?> row) {
    List<Integer> key = fileSet.schema().key();
    List<Object> logged = new ArrayList<>();
    for (Column column : columns()) {
      logged.add(key.isEmpty() || key.contains(column.id()) ? row.get(logged.size()) : null);
    }
    staging().beginDelete();
    endLine(logged);
  }

  /** Leaves out the values that are not set. */
  void update(boolean[] set, List<?> row) {
    List<Object> logged = new ArrayList<>();
    for (boolean isSet : set) {
      logged.add(isSet ? row.get(logged.size()) : null);
    }
    staging().beginUpdate(set);
    endLine(logged);
  }

  private StagingFile staging() {
    return block.file(ID, fileSet.newest());
  }

  private void endLine(List<?> row) {
    push(row, staging());
    block.endTransaction();
  }

  private void push(List<?> row, RowSink sink) {
    for (int i = 0; i < row.size(); i++) {
      Object value = row.get(i);
      if (value instanceof RawValue raw) {
        sink.raw(raw.text());
      } else {
        TextValues.push(
            columns().get(i).type(), value == null ? null : TypedValues.text(value), sink);
      }
    }
    sink.endRow();
  }

  /** Commits the lines so far, with a new segment for each version that has some. */
  void commit() {
    long commit = lastCommit() + 1;
    Map<Folder, StagingFile> files = new HashMap<>();
    for (StagingFile file : block.files()) {
      Segment segment =
          Segment.empty(commit, file.version(), 0).plus(file.describe(commit), file.statistics());
      fileSet = fileSet.withSegment(segment).plusRawColumns(file.rawColumns());
      files.put(Folder.segment(ID, file.version(), commit), file);
    }
    Table table = Table.unknown(ID, fileSet.schema().name()).withServed(fileSet);
    state =
        new SourceState(
            "test",
            commit,
            block.seqno(),
            Position.NONE,
            ID,
            Map.of(ID, table),
            List.of(),
            Map.of(),
            ViewState.PUBLISHED,
            Map.of(),
            null);
    writer.commit(state, files);
    block.close();
    block = storage.newBlock(state.seqno());
  }
}
