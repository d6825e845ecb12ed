package io.combline.extractor.postgres;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.LogGapException;
import io.combline.extractor.query.RowLimit;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Passes on the rows of the followed tables, and what the catalog shows of all selected ones. */
final class FollowedTables {
  /** A relation as the log last described it. */
  private static final class Logged {
    private final Layout layout;
    private @Nullable RowWriter writer;

    Logged(Layout layout) {
      this.layout = layout;
    }
  }

  private final Map<TableName, Followed> followed = new HashMap<>();
  private final Map<Long, Followed> byLeaf = new HashMap<>();
  private final Map<Long, Logged> logged = new HashMap<>();
  private final RecentWriters writers = new RecentWriters();
  private final Set<Followed> changing = new LinkedHashSet<>();

  /** The names that the sink has heard of. */
  private final Set<TableName> known = new HashSet<>();

  private final Map<TableName, Consumer<ChangeSink>> news = new LinkedHashMap<>();

  /** Its rows count from the next look at the catalog, which comes before the next transaction. */
  void follow(TableSchema schema, WalPosition start) {
    TableName name = schema.name();
    forget(name);
    news.remove(name);
    known.add(name);
    if (schema.unlogged().isPresent()) {
      return;
    }
    if (writers.passedUnseen(Fingerprint.of(schema).relations(), start)) {
      news.put(name, sink -> sink.lost(name, "the log had moved on when its copy began"));
    } else {
      followed.put(name, new Followed(schema, start));
    }
  }

  private void forget(TableName name) {
    Followed table = followed.remove(name);
    if (table != null) {
      table.leaves().forEach(leaf -> byLeaf.remove(leaf, table));
      changing.remove(table);
    }
  }

  /**
   * Compares the tables with the catalog. One that was harmed stops here, before the log gets to
   * the harm, and so at a state that it really had.
   */
  void compare(List<Description> catalog, Session session, LongSupplier end) throws SQLException {
    Set<TableName> gone = new HashSet<>(known);
    for (Description now : catalog) {
      TableName name = now.table().name();
      Followed table = followed.get(name);
      gone.remove(name);
      if (known.add(name)) {
        news.put(name, sink -> sink.lost(name, "it is new"));
      } else if (table != null) {
        compare(table, now, session, end);
      }
    }
    for (TableName name : gone) {
      forget(name);
      known.remove(name);
      news.put(name, sink -> sink.dropped(name));
    }
    byLeaf.clear();
    followed.values().forEach(table -> table.leaves().forEach(leaf -> byLeaf.put(leaf, table)));
  }

  private void compare(Followed table, Description now, Session session, LongSupplier end)
      throws SQLException {
    TableName name = table.name();
    Evolution evolution = new Evolution(table.schema(), now);
    Optional<String> harm = evolution.harm(session);
    if (harm.isPresent()) {
      forget(name);
      news.put(name, sink -> sink.lost(name, harm.get()));
      return;
    }
    table.saw(evolution.after(), now.table(), end);
    if (table.next().isPresent()) {
      changing.add(table);
    } else {
      changing.remove(table);
    }
  }

  /** Whether the sink knows all that the catalog has shown. */
  boolean settled() {
    return news.isEmpty() && changing.isEmpty();
  }

  boolean hasNews(long lsn) {
    return !news.isEmpty() || changing.stream().anyMatch(table -> table.nextIsDue(lsn));
  }

  void report(long lsn, ChangeSink sink) {
    if (settled()) {
      return;
    }
    news.values().forEach(item -> item.accept(sink));
    news.clear();
    changing.stream()
        .filter(table -> table.nextIsDue(lsn))
        .toList()
        .forEach(table -> moveOn(table, sink));
  }

  private void moveOn(Followed table, ChangeSink sink) {
    changing.remove(table);
    table.moveOn(sink);
  }

  void describe(Layout layout) {
    logged.put(layout.oid(), new Logged(layout));
  }

  void row(byte kind, ByteBuffer message, Begin transaction, ChangeSink sink) {
    Long oid = Integer.toUnsignedLong(message.getInt());
    writers.note(oid, transaction.xid());
    Followed table = byLeaf.get(oid);
    if (table == null || !table.takes(transaction.xid(), transaction.commitLsn())) {
      return;
    }
    if (kind == WalStream.TOO_LARGE) {
      lose(table, RowLimit.REASON, sink);
      return;
    }
    RowWriter writer = writer(table, oid, sink);
    try {
      if (writer == null) {
        lose(table, "the log has rows of it with other columns or another replica identity", sink);
      } else if (!writer.write(kind, message, sink.rows(table.name()))) {
        lose(table, "a row's key changed, and the log lacks the row's large values", sink);
      }
    } catch (OutOfMemoryError e) {
      if (message.limit() <= RowLimit.SMALL_BYTES) {
        throw e;
      }
      lose(table, RowLimit.REASON, sink);
    }
  }

  @SuppressWarnings("ReferenceEquality") // Comparing whole schemas for each row would be slow.
  private @Nullable RowWriter writer(Followed table, Long oid, ChangeSink sink) {
    Logged relation = logged.get(oid);
    if (relation == null) {
      throw new LogGapException("The log has rows of " + table.name() + " without their columns.");
    }
    if (relation.writer == null || relation.writer.schema() != table.schema()) {
      if (relation.layout.places(table.schema()).isEmpty()
          && table.next().flatMap(relation.layout::places).isPresent()) {
        moveOn(table, sink);
      }
      relation.writer =
          relation
              .layout
              .places(table.schema())
              .map(places -> new RowWriter(table.schema(), places))
              .orElse(null);
    }
    return relation.writer;
  }

  void truncate(ByteBuffer message, Begin transaction, ChangeSink sink) {
    int count = message.getInt();
    message.position(message.position() + 1);
    Set<Long> oids = new LinkedHashSet<>();
    for (int i = 0; i < count; i++) {
      oids.add(Integer.toUnsignedLong(message.getInt()));
    }
    oids.forEach(oid -> writers.note(oid, transaction.xid()));
    for (Followed table :
        oids.stream().map(byLeaf::get).filter(Objects::nonNull).distinct().toList()) {
      if (table.takes(transaction.xid(), transaction.commitLsn())) {
        if (oids.containsAll(table.leaves())) {
          sink.truncated(table.name());
        } else {
          lose(table, "some of its partitions were truncated", sink);
        }
      }
    }
  }

  private void lose(Followed table, String reason, ChangeSink sink) {
    forget(table.name());
    sink.lost(table.name(), reason);
  }
}
