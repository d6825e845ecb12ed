package io.combline.workflows.state;

import static java.util.stream.Collectors.toSet;

import io.combline.core.Alias;
import io.combline.core.Column;
import io.combline.core.ComblineException;
import io.combline.core.Content;
import io.combline.core.Copy;
import io.combline.core.DroppedTable;
import io.combline.core.Lineage;
import io.combline.core.Source;
import io.combline.core.Table;
import io.combline.core.TableName;
import io.combline.core.TableSchema;
import io.combline.core.Version;
import io.combline.hive.HiveNames;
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
          masks.discovered(Table.unknown(id, name)).withAlias(naming.assign(id, name, List.of())));
    }
  }

  public void create(TableSchema declared) {
    Table table = masks.created(Table.unknown(draft.newTableId(), declared.name()), declared);
    drop(declared.name());
    try {
      TableSchema schema = masks.hide(table, declared);
      draft.put(
          table
              .withServed(Content.empty(new Version(1, schema), openSeqno()))
              .withAlias(alias(table, schema)));
    } catch (ComblineException e) {
      draft.put(table.withAlias(alias(table, declared)).withReason(e.summary()));
    }
  }

  public void drop(TableName name) {
    draft.table(name).ifPresent(table -> drop(table, "it was dropped or renamed in the source"));
  }

  /** Takes a table out of the copies, and keeps its last state if readers have had one. */
  public void drop(Table table, String reason) {
    Alias alias = table.alias();
    if (alias == null || table.served() == null) {
      draft.remove(table);
      return;
    }
    Table kept =
        table.withCopy(null).frozenAt(table.completeThroughMillis(draft.completeThroughMillis()));
    draft.put(
        new DroppedTable(
            kept.withAlias(mayBeRead(kept) ? naming.dropped(alias) : null),
            System.currentTimeMillis(),
            reason));
  }

  /** Takes up the config's filter, and its rules for the tables that are dropped already. */
  public void followFilter() {
    for (Table table : draft.sourceTables()) {
      if (table.alias() != null && !source.selects(table.name())) {
        drop(
            table, source.excludes(table.name()) ? "exclude names it" : "it is no longer selected");
      }
    }
    for (DroppedTable kept : draft.dropped()) {
      if (kept.table().alias() != null && !mayBeRead(kept.table())) {
        draft.update(kept.table().withAlias(null));
      }
    }
  }

  private boolean mayBeRead(Table dropped) {
    return !source.excludes(dropped.name()) && !masks.reveals(dropped, served(dropped).schema());
  }

  public void truncate(Table table) {
    if (table.current()) {
      Version next = new Version(table.lastVersion() + 1, served(table).schema());
      draft.put(table.withServed(Content.empty(next, openSeqno())));
    } else {
      lose(table, "it was truncated while it was copied");
    }
  }

  /** Gives a table the schema that the source has declared, or the one that new rules ask for. */
  public void alter(Table old, TableSchema declared) {
    Optional<TableSchema> before = old.following().map(Content::schema);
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
    if (copy != null && !masks.agree(table, copy.content().schema())) {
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
      Content content = evolve(table, schema);
      // Under its new name the table must not show the rows of a time when it had another.
      Table evolved = table.withServed(renamed ? startingNow(content) : content);
      draft.put(evolved.withAlias(alias(table, schema)).withName(schema.name()));
    } else if (renamed) {
      TableSchema frozen = table.served() == null ? schema : served(table).schema();
      Alias alias = alias(table, schema.name(), schema.shadow(), frozen);
      draft.put(table.withCopy(null).withAlias(alias).withName(schema.name()));
    } else if (copy != null && copy.content().schema().columns().equals(schema.columns())) {
      Version same = new Version(copy.content().newest().number(), schema);
      draft.put(table.withContent(copy.content().withVersions(List.of(same))));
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

  private Content evolve(Table table, TableSchema schema) {
    Content content = served(table);
    List<Version> versions = new ArrayList<>(content.versions());
    boolean reusesName =
        schema.columns().stream()
            .anyMatch(
                column ->
                    content.schema().columns().stream()
                        .anyMatch(
                            old ->
                                old.id() != column.id()
                                    && old.name().equalsIgnoreCase(column.name())));
    if (!reusesName && content.schema().storedLike(schema)) {
      versions.set(versions.size() - 1, new Version(content.newest().number(), schema));
    } else {
      versions.add(new Version(table.lastVersion() + 1, schema));
    }
    // Before this transaction, a reused name stood for other values.
    Content evolved =
        content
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
  private Content startingNow(Content content) {
    return content.withValidFrom(openSeqno()).withOverlapThrough(openSeqno());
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
      Lineage lineage = table.lineage();
      if (table.copy() != null || !reason.equals(table.reason())) {
        abandon(table.withLineage(lineage == null ? null : lineage.afterGap()), reason);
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
            && (!copy.content().segments().isEmpty()
                || draft.block().files().stream()
                    .anyMatch(
                        file ->
                            file.tableId() == table.id() && copy.content().has(file.version())));
    Content content =
        copy.content().withValidFrom(seqno).withOverlapThrough(overlapped ? seqno : 0);
    draft.put(
        table
            .withCopy(null)
            .withServed(content)
            .withReason(copy.reason())
            .frozenAt(
                copy.reason() == null && content.schema().unlogged().isEmpty()
                    ? 0
                    : Math.max(table.frozenAtMillis(), completeThroughMillis))
            .withAlias(alias(table, content.schema())));
  }

  private @Nullable Alias alias(Table table, TableSchema schema) {
    return alias(table, schema.name(), schema.shadow(), schema);
  }

  private @Nullable Alias alias(Table table, TableName name, boolean shadow, TableSchema columns) {
    if (shadow) {
      return null;
    }
    List<String> names = columns.columns().stream().map(Column::name).toList();
    Alias old = table.alias();
    if (old == null) {
      return naming.assign(table.id(), name, names);
    }
    return HiveNames.withColumns(
        name.equals(table.name()) ? old : naming.move(table.id(), old, name), names);
  }

  private long openSeqno() {
    return draft.block().seqno() + 1;
  }

  private static Content served(Table table) {
    return Objects.requireNonNull(table.served());
  }
}
