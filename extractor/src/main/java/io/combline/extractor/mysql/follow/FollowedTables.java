package io.combline.extractor.mysql.follow;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.Gtids;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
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
   * The tables whose stored schemas say that they follow the log although their engines cannot,
   * each with the reason.
   */
  private final Map<TableName, String> misjudged = new HashMap<>();

  private final Set<TableName> reliedOn = new HashSet<>();
  private @Nullable ChangeSink sink;
  private boolean usedSink;
  private long generation;

  public FollowedTables(
      TableSelection selection,
      String server,
      TransactionStart transaction,
      List<TableName> existing) {
    this.selection = selection;
    this.server = server;
    this.transaction = transaction;
    this.known = new HashSet<>(existing);
  }

  public void follow(TableSchema table, BinlogPosition from) {
    if (table.unlogged().isPresent()) {
      unfollow(table.name());
      known.add(table.name());
      return;
    }
    put(table);
    starts.put(table.name(), from);
    TableTraits.whyUnlogged(TableTraits.of(table).engine())
        .ifPresent(reason -> misjudged.put(table.name(), reason));
  }

  private void unfollow(TableName table) {
    schemas.remove(table);
    starts.remove(table);
    hidden.remove(table);
    misjudged.remove(table);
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

  public Optional<TableSchema> schema(TableName table) {
    return hidden.contains(table) ? Optional.empty() : Optional.ofNullable(schemas.get(table));
  }

  public List<TableSchema> all() {
    return schemas.values().stream().filter(table -> !hidden.contains(table.name())).toList();
  }

  public List<TableName> knownIn(String schema) {
    return Stream.concat(known.stream(), schemas.keySet().stream())
        .filter(table -> table.schema().equals(schema))
        .distinct()
        .sorted()
        .toList();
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
      sink().created(table);
    }
  }

  public void altered(TableName before, TableSchema after) {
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
    reliedOn.add(table);
  }

  public void lostAll(String reason) {
    all().forEach(table -> lost(table.name(), reason));
  }

  /** Says that the catalog has changed in a way that the schemas do not show. */
  void invalidate() {
    generation++;
  }

  private void put(TableSchema table) {
    schemas.put(table.name(), table);
    if (!table.shadow()) {
      known.add(table.name());
    }
    generation++;
  }
}
