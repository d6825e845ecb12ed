package io.combline.engine.commit;

import io.combline.core.model.PublishedName;
import io.combline.core.model.SourceState;
import io.combline.core.model.Staleness;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.spi.Views;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Tells readers each table's state and how recent the views are, without a statement per commit.
 */
final class Announcer {
  /**
   * If no table's state has changed, the time is announced at most this often, unless a command
   * waits for it.
   */
  private static final long EVERY_MILLIS = 10_000;

  private record TableStatus(
      TableName name,
      @Nullable PublishedName view,
      Table.State state,
      @Nullable Staleness staleness,
      long frozenAtMillis) {
    static TableStatus of(Table table) {
      return new TableStatus(
          table.name(),
          table.publishedName(),
          table.state(),
          table.staleness(),
          table.frozenAtMillis());
    }
  }

  private record Announcement(long seqno, List<TableStatus> tables, long millis) {}

  private final Views views;
  private final AtomicLong awaitedMillis = new AtomicLong();
  private final AtomicBoolean repeatWanted = new AtomicBoolean();
  private volatile Announcement last = new Announcement(-1, List.of(), 0);

  Announcer(Views views) {
    this.views = views;
  }

  /** The time that readers were last told the views are complete through. */
  long announcedMillis() {
    return last.millis();
  }

  /** Announces as soon as the views are complete through that time. */
  void hurry(long millis) {
    awaitedMillis.accumulateAndGet(millis, Math::max);
  }

  /** Announces next time even if nothing has changed. */
  void repeat() {
    repeatWanted.set(true);
  }

  void announceIfDue(SourceState published, long millis) {
    List<TableStatus> tables = published.sourceTables().stream().map(TableStatus::of).toList();
    boolean awaited = last.millis() < awaitedMillis.get() && millis >= awaitedMillis.get();
    boolean moved = published.seqno() != last.seqno() && millis - last.millis() >= EVERY_MILLIS;
    if (repeatWanted.getAndSet(false) || awaited || moved || !tables.equals(last.tables())) {
      try {
        views.announce(published, millis);
      } catch (RuntimeException e) {
        // A request to repeat has been taken by now, and the next try must still meet it.
        repeat();
        throw e;
      }
      last = new Announcement(published.seqno(), tables, millis);
    }
  }
}
