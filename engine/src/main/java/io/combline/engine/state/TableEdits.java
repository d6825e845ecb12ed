package io.combline.engine.state;

import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.Copy;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.FormerNames;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.StorageLayout;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.Source;
import io.combline.core.util.Clock;
import io.combline.engine.context.LayoutRules;
import io.combline.engine.context.SourceContext;
import io.combline.engine.privacy.PrivateColumns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies the events of a table's life to the pending commit: its discovery, its DDL, its going
 * stale, and the end of its copy.
 */
public final class TableEdits {
  private final PendingCommit pending;
  private final Source source;
  private final Clock clock;
  private final NameAssigner naming;
  private final PrivacyTracker privacy;
  private final LayoutRules layouts;

  /** This is null without Hive, and until it has answered. Tables then keep their encoding. */
  private @Nullable TimeEncoding times;

  public TableEdits(SourceContext context, PendingCommit pending) {
    this.pending = pending;
    this.naming = new NameAssigner(context, pending);
    this.source = context.source();
    this.clock = context.clock();
    this.layouts = context.layouts();
    this.privacy = new PrivacyTracker(context.privateColumns(), pending);
  }

  public PrivacyTracker privacy() {
    return privacy;
  }

  public NameAssigner naming() {
    return naming;
  }

  /** Adds a table of which only the name is known. It waits for its first copy. */
  public void discover(TableName name) {
    if (pending.table(name).isEmpty() && source.selects(name)) {
      long id = pending.newTableId();
      pending.put(
          privacy
              .discovered(Table.unknown(id, name))
              .withPublishedName(naming.assign(id, name, List.of())));
    }
  }

  public void create(TableSchema declared) {
    Table table = privacy.created(Table.unknown(pending.newTableId(), declared.name()), declared);
    drop(declared.name());
    try {
      TableSchema schema = privacy.hide(table, declared);
      pending.put(
          table
              .withServed(
                  TableFileSet.empty(withTimes(layouts.createdVersion(1, schema)), openSeqno()))
              .withPublishedName(publishedName(table, schema)));
    } catch (ComblineException e) {
      pending.put(table.withPublishedName(publishedName(table, declared)).withReason(e.summary()));
    }
  }

  public void drop(TableName name) {
    pending.table(name).ifPresent(table -> drop(table, "it was dropped or renamed in the source"));
  }

  /** Stops copying a table, and keeps its last state if readers have had one. */
  public void drop(Table table, String reason) {
    PublishedName publishedName = table.publishedName();
    if (publishedName == null || table.served() == null) {
      pending.remove(table);
      return;
    }
    Table kept =
        table.withCopy(null).frozenAt(table.completeThroughMillis(pending.completeThroughMillis()));
    pending.put(
        new DroppedTable(
            kept.withPublishedName(mayBeRead(kept) ? naming.dropped(publishedName) : null),
            clock.millis(),
            reason));
  }

  /**
   * Drops the tables that the config no longer selects. It also takes the view from any dropped
   * table that is now excluded, or that shows a column which is now private.
   */
  public void applyFilter() {
    for (Table table : pending.sourceTables()) {
      if (table.publishedName() != null && !source.selects(table.name())) {
        drop(
            table, source.excludes(table.name()) ? "exclude names it" : "it is no longer selected");
      }
    }
    for (DroppedTable kept : pending.dropped()) {
      if (kept.table().publishedName() != null && !mayBeRead(kept.table())) {
        pending.update(kept.table().withPublishedName(null));
      }
    }
  }

  private boolean mayBeRead(Table dropped) {
    return !source.excludes(dropped.name())
        && !privacy.reveals(dropped, dropped.requireServed().schema());
  }

  public void truncate(Table table) {
    if (table.current()) {
      SchemaVersion next = nextVersion(table, table.requireServed().schema());
      pending.put(table.withServed(TableFileSet.empty(next, openSeqno())));
    } else {
      stopFollowing(table, "it was truncated while it was copied");
    }
  }

  /** Gives a table the schema that the source has declared, or the one that new rules ask for. */
  public void alter(Table old, TableSchema declared) {
    Optional<TableSchema> before = old.following().map(TableFileSet::schema);
    Table table = privacy.withFormerNames(old, before.map(TableSchema::inSource), declared);
    TableSchema schema = declared;
    pending.put(table);
    try {
      schema = privacy.hide(table, declared);
      if (before.isPresent() && !PrivateColumns.carriesOver(before.get(), schema)) {
        markStale(table, "its private columns changed");
      }
    } catch (ComblineException e) {
      markStale(table, e.summary());
    }
    applySchema(pending.table(table.id()).orElseThrow(), schema);
  }

  /** Brings a table in line with the config's present rules for private columns. */
  public void applyPrivacyRules(Table table) {
    Copy copy = table.copy();
    if (copy != null && !privacy.matchesRules(table, copy.fileSet().schema())) {
      markStale(table, "its private columns changed");
    } else if (copy == null
        && table.current()
        && !privacy.matchesRules(table, table.requireServed().schema())) {
      alter(table, table.requireServed().schema().inSource());
    }
  }

  /**
   * Begins a version with the same columns if a current table is not stored in the layout that the
   * config asks for. Any other table gets that layout with its next copy.
   */
  public void applyLayout(Table table) {
    if (table.current() && table.copy() == null) {
      TableFileSet fileSet = table.requireServed();
      SchemaVersion next = nextVersion(table, fileSet.schema());
      if (!next.layout().equals(fileSet.newest().layout())) {
        pending.put(
            table.withServed(
                fileSet.withVersions(
                    Stream.concat(fileSet.versions().stream(), Stream.of(next)).toList())));
      }
    }
  }

  /**
   * Gives a table a new stored schema, which may have a new name. A current table keeps its files.
   * A table that is not current can only be renamed, and keeps the columns of its last right state.
   * A copy in progress survives only a change that leaves its name and columns alone, such as a new
   * index.
   */
  private void applySchema(Table table, TableSchema schema) {
    boolean renamed = !table.name().equals(schema.name());
    if (renamed) {
      drop(schema.name());
    }
    Copy copy = table.copy();
    if (table.current() && retypesRawText(table, schema)) {
      markStale(table, "the type changed of a column with values that Hive cannot hold");
      applySchema(pending.table(table.id()).orElseThrow(), schema);
    } else if (table.current()) {
      TableFileSet fileSet = evolveFileSet(table, schema);
      // Under its new name, the table must not show rows from the time when it had another.
      Table evolved = table.withServed(renamed ? startingNow(fileSet) : fileSet);
      pending.put(evolved.withPublishedName(publishedName(table, schema)).withName(schema.name()));
    } else if (renamed) {
      TableSchema frozen = table.served() == null ? schema : table.requireServed().schema();
      PublishedName publishedName = publishedName(table, schema.name(), schema.shadow(), frozen);
      pending.put(table.withCopy(null).withPublishedName(publishedName).withName(schema.name()));
    } else if (copy != null && copy.fileSet().schema().hasColumnsOf(schema)) {
      SchemaVersion same = copy.fileSet().newest().withSchema(schema);
      pending.put(table.withFileSet(copy.fileSet().withVersions(List.of(same))));
    } else {
      stopFollowing(table, "its columns changed while it was copied");
    }
  }

  /**
   * Whether a column that has had a value which Hive cannot hold changes its type. Such values are
   * stored as text, and no CAST turns the text of a zero DATE into that of a zero DATETIME. NaN is
   * the same in every DECIMAL.
   */
  private boolean retypesRawText(Table table, TableSchema after) {
    Set<Integer> raw = new HashSet<>(table.requireServed().rawColumns());
    pending.block().files(table.id()).forEach(file -> raw.addAll(file.rawColumns()));
    TableSchema before = table.requireServed().schema();
    return after.columns().stream()
        .filter(column -> raw.contains(column.id()))
        .filter(column -> !(column.type().withNaN() && before.column(column.id()).type().withNaN()))
        .anyMatch(column -> !before.column(column.id()).sourceType().equals(column.sourceType()));
  }

  /**
   * Returns a current table's files with a new schema. If the stored columns keep their ids and
   * types, as in a rename, the newest version takes the schema. Otherwise a version is added, and
   * the files of the older ones are converted as they are read.
   */
  private TableFileSet evolveFileSet(Table table, TableSchema schema) {
    TableFileSet fileSet = table.requireServed();
    List<SchemaVersion> versions = new ArrayList<>(fileSet.versions());
    boolean reusesName =
        schema.columns().stream()
            .anyMatch(
                column ->
                    fileSet.schema().columns().stream()
                        .anyMatch(
                            old ->
                                old.id() != column.id()
                                    && old.name().equalsIgnoreCase(column.name())));
    SchemaVersion next = nextVersion(table, schema);
    if (!reusesName
        && fileSet.schema().storedLike(schema)
        && next.layout().equals(fileSet.newest().layout())) {
      versions.set(versions.size() - 1, fileSet.newest().withSchema(schema));
    } else {
      versions.add(next);
    }
    // A column name that now belongs to another column stood for other values before this
    // transaction, so no view may show the earlier rows under it.
    TableFileSet evolved =
        fileSet
            .withVersions(versions)
            .plusRawColumns(
                schema.columns().stream()
                    .filter(Column::hasRawFill)
                    .map(Column::id)
                    .collect(toSet()));
    return reusesName ? startingNow(evolved) : evolved;
  }

  /** Returns the version that would follow a table's newest one. */
  private SchemaVersion nextVersion(Table table, TableSchema schema) {
    StorageLayout present = table.requireServed().newest().layout();
    SchemaVersion next =
        new SchemaVersion(table.lastVersion() + 1, schema, layouts.layout(schema, present));
    return next.withTimes(times == null ? present.times() : times);
  }

  /** Sets the encoding that new versions get. */
  public void useTimeEncoding(TimeEncoding encoding) {
    times = encoding;
  }

  /** Gives a new file set's version its encoding. Either Hive can read text. */
  public SchemaVersion withTimes(SchemaVersion first) {
    return first.withTimes(Objects.requireNonNullElse(times, TimeEncoding.TEXT));
  }

  /**
   * Keeps every view from showing the table as it was before the open transaction. That includes
   * the view of the base alone.
   */
  private TableFileSet startingNow(TableFileSet fileSet) {
    return fileSet.withValidFrom(openSeqno()).withOverlapThrough(openSeqno());
  }

  /**
   * Leaves a table at its last right state until it is copied again. An exact copy in progress is
   * right up to here, so it is finished and then served as stale, unless it has deferred changes.
   */
  public void stopFollowing(Table table, String reason) {
    Copy copy = table.copy();
    if (copy != null && copy.exact() && !copy.deferring()) {
      pending.put(
          table.withCopy(copy.withReason(Objects.requireNonNullElse(copy.reason(), reason))));
    } else if (table.following().isPresent()) {
      markStale(table, reason);
    }
  }

  /** Makes a table stale, and throws away any copy in progress. */
  public void markStale(Table table, String reason) {
    long millis = table.completeThroughMillis(pending.completeThroughMillis());
    pending.put(table.withCopy(null).withReason(reason).frozenAt(millis));
  }

  /** Makes every table stale, because the log has lacked changes or may have. */
  public void markAllStale(String reason) {
    for (Table table : pending.sourceTables()) {
      FormerNames formerNames = table.formerNames();
      if (table.copy() != null || !reason.equals(table.reason())) {
        markStale(
            table.withFormerNames(formerNames == null ? null : formerNames.afterGap()), reason);
      }
    }
  }

  /**
   * Makes a finished copy the table's served files. The log must have reached its high watermark.
   *
   * @param completeThroughMillis the copy has every transaction before this time; zero if that is
   *     unknown
   */
  public void serveCopy(Table table, Copy copy, long completeThroughMillis) {
    long seqno = pending.block().seqno();
    boolean overlapped =
        !copy.exact()
            && (!copy.fileSet().segments().isEmpty()
                || pending.block().files(table.id()).stream()
                    .anyMatch(file -> copy.fileSet().has(file.version())));
    TableFileSet fileSet =
        copy.fileSet().withValidFrom(seqno).withOverlapThrough(overlapped ? seqno : 0);
    pending.put(
        table
            .withCopy(null)
            .withServed(fileSet)
            .withReason(copy.reason())
            .frozenAt(
                copy.reason() == null && fileSet.schema().unlogged().isEmpty()
                    ? 0
                    : Math.max(table.frozenAtMillis(), completeThroughMillis))
            .withPublishedName(publishedName(table, fileSet.schema())));

    pending.table(table.id()).ifPresent(this::applyLayout);
  }

  private @Nullable PublishedName publishedName(Table table, TableSchema schema) {
    return publishedName(table, schema.name(), schema.shadow(), schema);
  }

  private @Nullable PublishedName publishedName(
      Table table, TableName name, boolean shadow, TableSchema columns) {
    if (shadow) {
      return null;
    }
    List<String> names = columns.columns().stream().map(Column::name).toList();
    PublishedName old = table.publishedName();
    if (old == null) {
      return naming.assign(table.id(), name, names);
    }
    return NameRule.withColumns(
        name.equals(table.name()) ? old : naming.move(table.id(), old, name), names);
  }

  private long openSeqno() {
    return pending.block().seqno() + 1;
  }
}
