package io.combline.extractor.mysql.follow;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.position.Gtids;
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the schemas of the followed tables, and tells the sink about each change of them. A table
 * is followed while its changes are taken from the log. It is lost when the log no longer says what
 * it holds, and must then be copied again.
 */
public final class FollowedTables {
  private final TableSelection selection;
  private final String server;
  private final TransactionStart transaction;
  private final Map<TableName, TableSchema> schemas = new HashMap<>();

  /** The selected tables that exist, as far as is known, whether or not they are followed. */
  private final Set<TableName> known;

  /** The tables that are followed from a position that the log has not yet passed. */
  private final Map<TableName, BinlogPosition> starts = new HashMap<>();

  /**
   * The tables whose start position already includes the current transaction. Their copies have
   * that transaction, so the sink must not get it again.
   */
  private final Set<TableName> hidden = new HashSet<>();

  /**
   * The tables that format 1 stored as following the log although their engines cannot, each with
   * the reason.
   */
  private final Map<TableName, String> misjudged = new HashMap<>();

  private final KeyConfirmations confirmations;
  private boolean inStatement;
  private @Nullable ChangeSink sink;
  private boolean usedSink;
  private long generation;

  public FollowedTables(
      TableSelection selection,
      String server,
      TransactionStart transaction,
      List<TableName> existing,
      Lookups lookups) {
    this.selection = selection;
    this.server = server;
    this.transaction = transaction;
    this.known = new HashSet<>(existing);
    this.confirmations = new KeyConfirmations(this, lookups, server);
  }

  public void follow(TableSchema table, BinlogPosition from) {
    if (table.unlogged().isPresent()) {
      unfollow(table.name());
      known.add(table.name());
      return;
    }
    put(confirmations.follow(table));
    starts.put(table.name(), from);
    TableTraits.whyUnlogged(TableTraits.of(table).engine())
        .ifPresent(reason -> misjudged.put(table.name(), reason));
  }

  private void unfollow(TableName table) {
    schemas.remove(table);
    starts.remove(table);
    hidden.remove(table);
    misjudged.remove(table);
    confirmations.forget(table);
    generation++;
  }

  /**
   * Starts a transaction.
   *
   * @param reader gives the reader's position
   */
  public void begin(ChangeSink target, Supplier<BinlogPosition> reader) {
    sink = target;
    usedSink = false;
    if (!starts.isEmpty()) {
      starts.entrySet().removeIf(start -> hasPassed(start.getKey(), start.getValue(), reader));
    }
    if (!misjudged.isEmpty()) {
      Map.copyOf(misjudged).forEach(this::lost);
    }
    if (!confirmations.isIdle()) {
      confirmations.reach(transaction.fileOffset());
    }
  }

  /** Ends a transaction, just before its commit. The arguments say where it ends in the log. */
  public void end(String file, long offset) {
    if (!confirmations.isIdle()) {
      confirmations.reach(new FileOffset(file, offset));
    }
  }

  /**
   * Applies a logged statement. Meanwhile the schemas lack the facts that are only assumed, so that
   * DDL does not store them as certain.
   */
  public void applyStatement(Runnable effect) {
    int step = confirmations.assumesAnything() ? 1 : 0;
    generation += step;
    inStatement = true;
    try {
      effect.run();
    } finally {
      inStatement = false;
      generation += step;
    }
  }

  private boolean hasPassed(
      TableName table, BinlogPosition start, Supplier<BinlogPosition> reader) {
    boolean before = isBefore(start);
    if (before ? hidden.add(table) : hidden.remove(table)) {
      generation++;
    }
    if (before) {
      return false;
    }
    // With GTIDs, a position may include a transaction that comes later than one it lacks.
    BinlogPosition at = reader.get();
    Gtids read = at.gtids();
    Gtids wanted = start.gtids();
    return at.reached(start) || (read != null && wanted != null && read.covers(wanted));
  }

  /** Returns whether the current transaction comes before a position. */
  public boolean isBefore(BinlogPosition position) {
    return position.includes(
        server, transaction.fileOffset(), transaction.origin(), transaction.number());
  }

  /**
   * Returns a number that changes whenever anything derived from the schemas may be out of date.
   */
  public long generation() {
    return generation;
  }

  public ChangeSink sink() {
    usedSink = true;
    return Objects.requireNonNull(sink);
  }

  /** Returns false if the current transaction has done nothing to any followed table. */
  public boolean usedSink() {
    return usedSink;
  }

  public TableSelection selection() {
    return selection;
  }

  /** Returns a followed table's schema, with the facts that {@link KeyConfirmations} assumes. */
  public Optional<TableSchema> schema(TableName table) {
    return hidden.contains(table)
        ? Optional.empty()
        : Optional.ofNullable(schemas.get(table)).map(this::completed);
  }

  public List<TableSchema> all() {
    return schemas.values().stream()
        .filter(table -> !hidden.contains(table.name()))
        .map(this::completed)
        .toList();
  }

  private TableSchema completed(TableSchema table) {
    return inStatement ? table : confirmations.completed(table);
  }

  /** Returns the schema of a table that is followed or hidden, without what is only assumed. */
  TableSchema tracked(TableName table) {
    return Objects.requireNonNull(schemas.get(table));
  }

  /**
   * Returns the names of the selected tables, whether or not they are followed. Some come twice.
   */
  Stream<TableName> names() {
    return Stream.concat(known.stream(), schemas.keySet().stream());
  }

  public List<TableName> knownIn(String schema) {
    return names().filter(table -> table.schema().equals(schema)).distinct().sorted().toList();
  }

  public boolean isKnown(TableName table) {
    return known.contains(table);
  }

  /**
   * Returns whether a table of that name is selected and is not a working table of an online schema
   * change.
   */
  public boolean isPublished(TableName table) {
    return selection.selects(table) && !selection.isWorkingTable(table, known::contains);
  }

  /**
   * Returns whether a new table of that name is a shadow table, which an online schema change fills
   * and then puts in the place of a published one.
   */
  public boolean isShadow(TableName table) {
    return TableSelection.isSuccessor(table) && selection.isWorkingTable(table, known::contains);
  }

  public boolean isHidden(TableName table) {
    return hidden.contains(table);
  }

  public void created(TableSchema table) {
    if (!hidden.contains(table.name())) {
      put(table);
      confirmations.created(table);
      sink().created(table);
    }
  }

  public void altered(TableName before, TableSchema after) {
    confirmations.altered(tracked(before), after);
    if (!before.equals(after.name())) {
      unfollow(before);
      known.remove(before);
    }
    put(after);
    sink().altered(before, after);
  }

  public void dropped(TableName table) {
    if (!hidden.contains(table) && (schemas.containsKey(table) || selection.selects(table))) {
      unfollow(table);
      known.remove(table);
      sink().dropped(table);
    }
  }

  /** Reports a table that may be new and whose rows are unknown, so that it gets copied. */
  public void appeared(TableName table, String reason) {
    if (schemas.containsKey(table) || !isPublished(table)) {
      lost(table, reason);
    } else {
      known.add(table);
      sink().lost(table, reason);
    }
  }

  /**
   * Stops following a table and asks for a new copy. It does nothing unless the table is followed.
   */
  public void lost(TableName table, String reason) {
    if (schema(table).isPresent()) {
      unfollow(table);
      sink().lost(table, reason);
    }
  }

  /**
   * Notes that a cascade relies on what {@link #schema} says of a table's foreign keys, collations
   * and generated columns.
   */
  public void cascadedInto(TableName table) {
    if (schema(table).isPresent()) {
      confirmations.cascadedInto(tracked(table));
    }
  }

  /** Has the catalog confirm a table's foreign keys, which DDL may have changed. */
  public void confirmKeys(TableName table) {
    if (schema(table).isPresent()) {
      confirmations.open(table, UnconfirmedTable::keysChanged);
    }
  }

  /** Does as {@link #confirmKeys}, for DDL that may have changed the keys with unknown actions. */
  public void doubtKeys(TableName table) {
    if (schema(table).isPresent()) {
      confirmations.open(table, state -> state.keysDoubted(tracked(table)));
    }
  }

  /** Notes an ALTER of a followed table, even one that leaves its schema as it is. */
  public void altering(TableName table, IntPredicate redefinedColumns) {
    confirmations.ifOpen(table, state -> state.columnsRedefined(tracked(table), redefinedColumns));
  }

  /**
   * Notes that the log has rows of a followed table. Their collations reach the sink with the next
   * change of the schema.
   */
  public void rowsLogged(TableName table, List<LoggedColumn> columns) {
    TableSchema collated = confirmations.withLoggedCollations(tracked(table), columns);
    if (TableTraits.of(collated).untouched()) {
      altered(table, new TableDraft(collated).touched());
    } else if (!collated.equals(tracked(table))) {
      put(collated);
    }
  }

  public void lostAll(String reason) {
    all().forEach(table -> lost(table.name(), reason));
  }

  /** Says that the catalog has changed in a way that the schemas do not show. */
  void invalidate() {
    generation++;
  }

  void put(TableSchema table) {
    schemas.put(table.name(), table);
    if (!table.shadow()) {
      known.add(table.name());
    }
    generation++;
  }
}
