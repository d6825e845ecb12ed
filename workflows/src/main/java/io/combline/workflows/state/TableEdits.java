package io.combline.workflows.state;

import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.Copy;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.FormerNames;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.workflows.Setup;
import io.combline.workflows.privacy.PrivateColumns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What each event in a table's life does to the draft. */
public final class TableEdits {
  private final Draft draft;
  private final Source source;
  private final Naming naming;
  private final Masks masks;

  public TableEdits(Setup setup, Draft draft) {
    this.draft = draft;
    this.naming = new Naming(setup, draft);
    this.source = setup.source();
    this.masks = new Masks(setup.privateColumns(), draft);
  }

  public Masks masks() {
    return masks;
  }

  public Naming naming() {
    return naming;
  }

  /** A table that is known by name only, and waits for its first copy. */
  public void discover(TableName name) {
    if (draft.table(name).isEmpty() && source.selects(name)) {
      long id = draft.newTableId();
      draft.put(
          masks
              .discovered(Table.unknown(id, name))
              .withPublishedName(naming.assign(id, name, List.of())));
    }
  }

  public void create(TableSchema declared) {
    Table table = masks.created(Table.unknown(draft.newTableId(), declared.name()), declared);
    drop(declared.name());
    try {
      TableSchema schema = masks.hide(table, declared);
      draft.put(
          table
              .withServed(TableFileSet.empty(new SchemaVersion(1, schema), openSeqno()))
              .withPublishedName(publishedName(table, schema)));
    } catch (ComblineException e) {
      draft.put(table.withPublishedName(publishedName(table, declared)).withReason(e.summary()));
    }
  }

  public void drop(TableName name) {
    draft.table(name).ifPresent(table -> drop(table, "it was dropped or renamed in the source"));
  }

  /** Takes a table out of the copies, and keeps its last state if readers have had one. */
  public void drop(Table table, String reason) {
    PublishedName publishedName = table.publishedName();
    if (publishedName == null || table.served() == null) {
      draft.remove(table);
      return;
    }
    Table kept =
        table.withCopy(null).frozenAt(table.completeThroughMillis(draft.completeThroughMillis()));
    draft.put(
        new DroppedTable(
            kept.withPublishedName(mayBeRead(kept) ? naming.dropped(publishedName) : null),
            System.currentTimeMillis(),
            reason));
  }

  /** Takes up the config's filter, and its rules for the tables that are dropped already. */
  public void followFilter() {
    for (Table table : draft.sourceTables()) {
      if (table.publishedName() != null && !source.selects(table.name())) {
        drop(
            table, source.excludes(table.name()) ? "exclude names it" : "it is no longer selected");
      }
    }
    for (DroppedTable kept : draft.dropped()) {
      if (kept.table().publishedName() != null && !mayBeRead(kept.table())) {
        draft.update(kept.table().withPublishedName(null));
      }
    }
  }

  private boolean mayBeRead(Table dropped) {
    return !source.excludes(dropped.name()) && !masks.reveals(dropped, served(dropped).schema());
  }

  public void truncate(Table table) {
    if (table.current()) {
      SchemaVersion next = new SchemaVersion(table.lastVersion() + 1, served(table).schema());
      draft.put(table.withServed(TableFileSet.empty(next, openSeqno())));
    } else {
      lose(table, "it was truncated while it was copied");
    }
  }

  /** Gives a table the schema that the source has declared, or the one that new rules ask for. */
  public void alter(Table old, TableSchema declared) {
    Optional<TableSchema> before = old.following().map(TableFileSet::schema);
    Table table = masks.traced(old, before.map(TableSchema::inSource), declared);
    TableSchema schema = declared;
    draft.put(table);
    try {
      schema = masks.hide(table, declared);
      if (before.isPresent() && !PrivateColumns.carriesOver(before.get(), schema)) {
        abandon(table, "its private columns changed");
      }
    } catch (ComblineException e) {
      abandon(table, e.summary());
    }
    restate(draft.table(table.id()).orElseThrow(), schema);
  }

  /** Takes up the config's rules for private columns. */
  public void followRules(Table table) {
    Copy copy = table.copy();
    if (copy != null && !masks.agree(table, copy.fileSet().schema())) {
      abandon(table, "its private columns changed");
    } else if (copy == null && table.current() && !masks.agree(table, served(table).schema())) {
      alter(table, served(table).schema().inSource());
    }
  }

  private void restate(Table table, TableSchema schema) {
    boolean renamed = !table.name().equals(schema.name());
    if (renamed) {
      drop(schema.name());
    }
    Copy copy = table.copy();
    if (table.current() && retypesRawText(table, schema)) {
      abandon(table, "the type changed of a column with values that Hive cannot hold");
      restate(draft.table(table.id()).orElseThrow(), schema);
    } else if (table.current()) {
      TableFileSet fileSet = evolve(table, schema);
      // Under its new name the table must not show the rows of a time when it had another.
      Table evolved = table.withServed(renamed ? startingNow(fileSet) : fileSet);
      draft.put(evolved.withPublishedName(publishedName(table, schema)).withName(schema.name()));
    } else if (renamed) {
      TableSchema frozen = table.served() == null ? schema : served(table).schema();
      PublishedName publishedName = publishedName(table, schema.name(), schema.shadow(), frozen);
      draft.put(table.withCopy(null).withPublishedName(publishedName).withName(schema.name()));
    } else if (copy != null && copy.fileSet().schema().columns().equals(schema.columns())) {
      SchemaVersion same = new SchemaVersion(copy.fileSet().newest().number(), schema);
      draft.put(table.withFileSet(copy.fileSet().withVersions(List.of(same))));
    } else {
      lose(table, "its columns changed while it was copied");
    }
  }

  /** No CAST turns the text of a zero DATE into that of a zero DATETIME. */
  private boolean retypesRawText(Table table, TableSchema after) {
    Set<Integer> raw = new HashSet<>(served(table).rawColumns());
    draft.block().files().stream()
        .filter(file -> file.tableId() == table.id())
        .forEach(file -> raw.addAll(file.rawColumns()));
    TableSchema before = served(table).schema();
    return after.columns().stream()
        .filter(column -> raw.contains(column.id()))
        .anyMatch(column -> !before.column(column.id()).sourceType().equals(column.sourceType()));
  }

  private TableFileSet evolve(Table table, TableSchema schema) {
    TableFileSet fileSet = served(table);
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
    if (!reusesName && fileSet.schema().storedLike(schema)) {
      versions.set(versions.size() - 1, new SchemaVersion(fileSet.newest().number(), schema));
    } else {
      versions.add(new SchemaVersion(table.lastVersion() + 1, schema));
    }
    // Before this transaction, a reused name stood for other values.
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

  /**
   * No view may show the rows from before the open transaction, not even that of the parts alone.
   */
  private TableFileSet startingNow(TableFileSet fileSet) {
    return fileSet.withValidFrom(openSeqno()).withOverlapThrough(openSeqno());
  }

  /** Leaves a table at its last right state until it is copied again. */
  public void lose(Table table, String reason) {
    Copy copy = table.copy();
    if (copy != null && copy.exact()) {
      draft.put(table.withCopy(copy.withReason(Objects.requireNonNullElse(copy.reason(), reason))));
    } else if (table.following().isPresent()) {
      abandon(table, reason);
    }
  }

  /** Stops following the log, and throws away any copy in progress. */
  public void abandon(Table table, String reason) {
    long millis = table.completeThroughMillis(draft.completeThroughMillis());
    draft.put(table.withCopy(null).withReason(reason).frozenAt(millis));
  }

  /** For when the log has lacked changes, or may have. */
  public void abandonAll(String reason) {
    for (Table table : draft.sourceTables()) {
      FormerNames formerNames = table.formerNames();
      if (table.copy() != null || !reason.equals(table.reason())) {
        abandon(table.withFormerNames(formerNames == null ? null : formerNames.afterGap()), reason);
      }
    }
  }

  /**
   * Serves a finished copy, whose end the log has reached.
   *
   * @param completeThroughMillis its rows have every transaction before this time; zero if unknown
   */
  public void activate(Table table, Copy copy, long completeThroughMillis) {
    long seqno = draft.block().seqno();
    boolean overlapped =
        !copy.exact()
            && (!copy.fileSet().segments().isEmpty()
                || draft.block().files().stream()
                    .anyMatch(
                        file ->
                            file.tableId() == table.id() && copy.fileSet().has(file.version())));
    TableFileSet fileSet =
        copy.fileSet().withValidFrom(seqno).withOverlapThrough(overlapped ? seqno : 0);
    draft.put(
        table
            .withCopy(null)
            .withServed(fileSet)
            .withReason(copy.reason())
            .frozenAt(
                copy.reason() == null && fileSet.schema().unlogged().isEmpty()
                    ? 0
                    : Math.max(table.frozenAtMillis(), completeThroughMillis))
            .withPublishedName(publishedName(table, fileSet.schema())));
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
    return draft.block().seqno() + 1;
  }

  private static TableFileSet served(Table table) {
    return Objects.requireNonNull(table.served());
  }
}
