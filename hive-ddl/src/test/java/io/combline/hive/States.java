package io.combline.hive;

import io.combline.core.model.Column;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.History;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.MergePlan;
import io.combline.core.model.NameClaims;
import io.combline.core.model.NameRule;
import io.combline.core.model.Part;
import io.combline.core.model.Position;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.core.model.ViewState;
import io.combline.hive.sql.HiveQl;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** Makes one source's states as the pipeline does. Each commit is one transaction, or none. */
public class States {
  public final String source;
  public final NavigableMap<Long, SourceState> history = new ConcurrentSkipListMap<>();
  private final String identity = UUID.randomUUID().toString();
  private final Map<Long, Table> tables = new TreeMap<>();
  public final Map<Long, DroppedTable> dropped = new TreeMap<>();
  public final Map<Long, History> histories = new TreeMap<>();
  private long commit;
  private long seqno;
  private long lastId;
  private boolean inTransaction;
  private TimeEncoding times = TimeEncoding.MICROS;

  public States(String source) {
    this.source = source;
  }

  public SourceState commit() {
    seqno += inTransaction ? 1 : 0;
    inTransaction = false;
    commit++;
    history.put(
        commit,
        new SourceState(
            identity,
            commit,
            seqno,
            new Position(""),
            lastId,
            tables,
            List.of(),
            histories,
            ViewState.PUBLISHED,
            dropped,
            null));
    return history.get(commit);
  }

  public SourceState latest() {
    return history.lastEntry().getValue();
  }

  public Optional<SourceState> at(long number) {
    return Optional.ofNullable(history.get(number));
  }

  /** Sets the encoding that new versions get. */
  public void useTimes(TimeEncoding encoding) {
    times = encoding;
  }

  /** The seqno of the transaction that the next commit ends. */
  public long transaction() {
    inTransaction = true;
    return seqno + 1;
  }

  public long create(TableSchema schema) {
    long id = ++lastId;
    tables.put(
        id,
        new Table(
            id,
            schema.name(),
            NameRule.assign(
                source, schema.name(), columnNames(schema), NameClaims.of(tables.values())),
            TableFileSet.empty(new SchemaVersion(1, schema).withTimes(times), transaction()),
            null,
            null,
            0,
            1,
            null,
            null));
    return id;
  }

  public void alter(long id, TableSchema schema) {
    transaction();
    List<SchemaVersion> versions = new ArrayList<>(fileSet(id).versions());
    versions.add(new SchemaVersion(table(id).lastVersion() + 1, schema).withTimes(times));
    change(id, fileSet -> closed(fileSet).withVersions(versions));
    put(
        table(id)
            .withPublishedName(
                NameRule.withColumns(table(id).publishedName(), columnNames(schema))));
  }

  public void truncate(long id) {
    restart(id, transaction());
  }

  /** Serves a new, empty file set. */
  public void restart(long id, long validFrom) {
    SchemaVersion version =
        new SchemaVersion(table(id).lastVersion() + 1, fileSet(id).schema()).withTimes(times);
    put(table(id).withServed(TableFileSet.empty(version, validFrom)).withReason(null));
  }

  public void drop(long id) {
    transaction();
    tables.remove(id);
  }

  /** Drops a table, and gives the name of the view that keeps its last state. */
  public String dropAndKeep(long id) {
    PublishedName publishedName = NameRule.dropped(table(id).publishedName(), name -> false);
    dropped.put(
        id, new DroppedTable(table(id).withPublishedName(publishedName), 0, "it was dropped"));
    drop(id);
    return HiveQl.qualified(publishedName);
  }

  /** Drops one table and gives its name to another. */
  public void renameOnto(long id, long replaced) {
    Table old = table(replaced);
    drop(replaced);
    Table moved = tables.remove(id);
    put(
        moved
            .withName(old.name())
            .withPublishedName(
                NameRule.renamed(
                    source, moved.publishedName(), old.name(), NameClaims.of(tables.values()))));
  }

  /** Gives each of two tables the other's name. */
  public void swap(long left, long right) {
    Table first = table(left);
    takeName(left, table(right));
    takeName(right, first);
  }

  private void takeName(long id, Table other) {
    PublishedName publishedName =
        new PublishedName(
            other.publishedName().database(),
            other.publishedName().table(),
            table(id).publishedName().columns());
    put(
        table(id)
            .withName(other.name())
            .withPublishedName(publishedName)
            .withServed(fileSet(id).withValidFrom(transaction())));
  }

  /** Counts lines into the table's open segment, and returns that. */
  public Segment stage(long id, int lines, boolean partial) {
    transaction();
    List<Segment> segments = new ArrayList<>(fileSet(id).segments());
    boolean open = !segments.isEmpty() && !segments.get(segments.size() - 1).closed();
    Segment last =
        open
            ? segments.remove(segments.size() - 1)
            : Segment.empty(commit + 1, fileSet(id).newest().number(), 0);
    Segment grown =
        new Segment(
            last.id(),
            last.version(),
            0,
            last.lines() + lines,
            0,
            last.partial() || partial,
            false,
            List.of());
    segments.add(grown);
    change(id, fileSet -> fileSet.withSegments(segments));
    return grown;
  }

  /** Stages one line in a segment of its own. */
  public void stage(long id, LineStatistics line) {
    transaction();
    Segment segment = new Segment(commit + 1, 1, 0, 1, 0, line, false, List.of());
    change(id, fileSet -> closed(fileSet).withSegment(segment));
  }

  /** Makes parts of the first version. Part n has the keys from 10 n to 10 n + 9. */
  public static List<Part> partsOfTenKeys(int count) {
    return LongStream.rangeClosed(1, count)
        .mapToObj(n -> new Part(n, 1, 10, 0, List.of(n + "0"), List.of(n + "9"), List.of()))
        .toList();
  }

  /** Closes the table's segments, and plans to merge them all. */
  public MergePlan planMerge(long id) {
    change(id, States::closed);
    return new MergePlan(id, fileSet(id), commit, seqno, ++lastId, List.of());
  }

  public void merged(MergePlan plan, long rows) {
    Part part =
        new Part(
            plan.newPart(),
            plan.input().newest().number(),
            rows,
            0,
            List.of(),
            List.of(),
            List.of());
    change(plan.tableId(), fileSet -> fileSet.merged(plan, List.of(part)));
  }

  public Table table(long id) {
    return tables.get(id);
  }

  public TableFileSet fileSet(long id) {
    return table(id).served();
  }

  public void put(Table table) {
    tables.put(table.id(), table);
  }

  public void change(long id, UnaryOperator<TableFileSet> change) {
    put(table(id).withServed(change.apply(fileSet(id))));
  }

  public String view(long id) {
    return HiveQl.qualified(table(id).publishedName());
  }

  private static TableFileSet closed(TableFileSet fileSet) {
    return fileSet.withSegments(fileSet.segments().stream().map(Segment::close).toList());
  }

  private static List<String> columnNames(TableSchema schema) {
    return schema.columns().stream().map(Column::name).toList();
  }
}
