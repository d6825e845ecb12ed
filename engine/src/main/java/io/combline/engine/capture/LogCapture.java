package io.combline.engine.capture;

import io.combline.core.model.Copy;
import io.combline.core.model.Part;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Block;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.IncompleteLogException;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.Source;
import io.combline.engine.cascade.DerivedChanges;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.HistoryTracker;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableEdits;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the source's log through a {@link ChangeLog}, and reopens it after a failure. The log hands
 * each transaction to the {@link StagingChangeSink}, which is next in a change's way.
 *
 * <p>A gap is a break in the log that loses changes, as when the source has purged it. After a gap
 * every table is stale, and reading begins anew at the log's end.
 *
 * <p>This class also works out the time through which the pending commit is complete; see {@link
 * #trackTime}.
 */
public final class LogCapture {
  private static final Logger LOG = LoggerFactory.getLogger(LogCapture.class);

  /** One call of {@link #read} takes about this long, during which the owner's other work waits. */
  private static final Duration SLICE = Duration.ofMillis(50);

  /** A transaction older than this is part of a backlog. */
  private static final long BACKLOG_MILLIS = 2000;

  private static final long SAMPLE_EVERY_MILLIS = 1000;

  /** An end of the source's log, and a time before which every transaction precedes that end. */
  private record Sample(Position end, long millis) {}

  private final SourceContext context;
  private final Source source;
  private final PendingCommit pending;
  private final TableEdits edits;
  private final DerivedChanges derived;
  private final StagingChangeSink sink;
  private final BacklogProgress backlog;
  private final TableNotes notes;
  private volatile @Nullable ChangeLog log;
  private volatile boolean stopped;

  private Position resumeAt;
  private long firstCommitAfterGap;

  /** This sample waits for the log to reach its end. */
  private @Nullable Sample sample;

  private long sampledAtMillis;

  /**
   * A replica has applied its primary's transactions up to this time. On a primary it is no limit.
   */
  private long replicaAtMillis;

  private boolean inBacklog;

  private long gaps;

  public LogCapture(SourceContext context, PendingCommit pending, TableEdits edits) {
    this.context = context;
    this.source = context.source();
    this.pending = pending;
    this.edits = edits;
    this.derived = new DerivedChanges(context, pending, edits);
    this.sink =
        new StagingChangeSink(
            pending,
            edits,
            new HistoryTracker(context.history(), pending, context.clock()),
            derived);
    this.backlog = new BacklogProgress(context, sink);
    this.resumeAt = pending.sealed().position();
    this.notes = new TableNotes(source, pending);
  }

  public Position position() {
    ChangeLog open = log;
    return open == null ? resumeAt : open.position();
  }

  public boolean reached(Position goal) {
    return source.reached(position(), goal);
  }

  public boolean inBacklog() {
    pending.requireOwnerThread();
    return inBacklog;
  }

  /**
   * Counts the gaps and failovers. An end of the log from before the last one may never be reached.
   */
  public long gaps() {
    pending.requireOwnerThread();
    return gaps;
  }

  /** Returns false between a gap and the start of the new log. */
  public boolean hasPosition() {
    return !position().equals(Position.NONE);
  }

  /**
   * Checks that the server is the known one, before the log is opened. If there is no position, as
   * at the first start or after a gap, it begins a new log at the server's end.
   *
   * @return false until the gap is committed. A new log may replace what the source keeps for the
   *     old one, such as a replication slot. After a crash, the old position beside the new slot
   *     would look like another installation's work
   */
  public boolean prepare(SourceState committed) {
    pending.requireOwnerThread();
    if (log != null) {
      return true;
    }
    notes.recall();
    if (hasPosition()) {
      withGapHandling(this::requireKnownServer);
    } else if (committed.position().equals(Position.NONE)
        && committed.commit() == pending.sealed().commit()
        && !pending.edited()) {
      ServerCheck.requireForNewLog(context.name(), source, Optional.of(pending.current()));
      pending.server(source.identity());
      resumeAt = source.visible(Optional.empty());
      firstCommitAfterGap = pending.nextCommit();
    }
    return hasPosition() && !stopped;
  }

  private void requireKnownServer() {
    source.requireKnown(resumeAt, pending.server());
    ServerIdentity now = source.identity();
    pending
        .server()
        .filter(before -> !before.equals(now))
        .ifPresent(
            before -> LOG.info("{}: now reading {}, in place of {}", context.name(), now, before));
    pending.server(now);
  }

  /**
   * Returns false, and disconnects, if the URL now leads to another server. The next {@link
   * #prepare} then checks that server.
   */
  public boolean stillOnKnownServer() {
    if (pending.server().equals(Optional.of(source.identity()))) {
      return true;
    }
    disconnect();
    return false;
  }

  /** Makes a server the known one, and has every table copied from it. */
  public void accept(ServerIdentity server) {
    disconnect();
    pending.server(server);
    beginGap("the server " + server + " was accepted");
  }

  /**
   * Opens the log unless it is open. That fails, or finds a gap, if the log does not continue from
   * our position. {@link #prepare} must have succeeded.
   */
  public void connect() {
    withGapHandling(this::log);
  }

  /**
   * Reads whole transactions for about {@link #SLICE}.
   *
   * @param enough is asked after each transaction outside a backlog, so that a sync stops at its
   *     goal
   */
  public void read(BooleanSupplier enough) {
    try {
      readSlice(enough);
    } catch (RuntimeException e) {
      // The transaction that failed is read again, and must meet the notes from before it.
      notes.recall();
      throw e;
    } finally {
      notes.store();
    }
  }

  private void readSlice(BooleanSupplier enough) {
    withGapHandling(
        () -> {
          ChangeLog open = log();
          numberHistoryEvents();
          long now = context.clock().millis();
          long deadline = context.clock().nanos() + SLICE.toNanos();
          inBacklog = false;
          while (open.read(sink, SLICE)) {
            inBacklog = now - sink.lastCommitMillis() > BACKLOG_MILLIS;
            if (context.clock().nanos() > deadline || (!inBacklog && enough.getAsBoolean())) {
              break;
            }
            inBacklog = false;
          }
          trackTime(now);
        });
    if (inBacklog) {
      backlog.show();
    } else {
      backlog.end();
    }
  }

  /** Gives a seqno to whatever has happened to a history outside the source's transactions. */
  public void numberHistoryEvents() {
    sink.numberHistoryEvents();
  }

  /** Stages a transaction that Combline made, such as a repair, between two of the source's. */
  public void inject(String id, Consumer<Block> changes) {
    derived.forgetIndexes();
    inTransaction(id, () -> changes.accept(pending.block()));
  }

  /**
   * Stages the changes that have waited for a table's copy to have all its rows.
   *
   * @param finished says whether a copy has them, and the log has reached its high watermark
   */
  public void replayDeferred(Table table, Predicate<Copy> finished) {
    derived.replay(table, finished, changes -> inTransaction("copy", changes));
  }

  /**
   * Carries out the cascades so far on a chunk that is about to join a table's copy. If that cannot
   * be done, the copy is thrown away. After an outside failure, nothing has changed.
   */
  public void admitChunk(Table table, Part chunk) {
    if (derived.hasCascadesFor(table)) {
      List<String> obstacles = new ArrayList<>();
      inTransaction("copy", () -> derived.admit(table, chunk).ifPresent(obstacles::add));
      obstacles.forEach(obstacle -> edits.markStale(table, obstacle));
    }
  }

  /** Returns why a finished copy must not be served, if cascades may have left it wrong. */
  public Optional<String> finishCopy(Table table) {
    return derived.finish(table);
  }

  private void inTransaction(String id, Runnable changes) {
    numberHistoryEvents();
    try {
      changes.run();
    } catch (RuntimeException e) {
      sink.abort();
      throw e;
    }
    byte[] bytes = id.getBytes(StandardCharsets.UTF_8);
    sink.commit(pending.completeThroughMillis() * 1000, bytes, bytes.length);
  }

  /** Lets the source forget its log up to a committed position. */
  public void confirm(SourceState committed) {
    ChangeLog open = log;
    // Just after a gap, the committed position may still belong to the old log.
    if (open != null && committed.commit() >= firstCommitAfterGap) {
      withGapHandling(() -> open.confirm(committed.position()));
    }
  }

  /** Makes the log report a table's changes from the low watermark of its copy on. */
  public void follow(TableSchema schema, Position start) {
    ChangeLog open = log;
    if (open != null) {
      withGapHandling(() -> open.follow(schema, start));
    }
  }

  /** Runs a step on the log. Any failure closes the log, and a gap also makes all tables stale. */
  private void withGapHandling(Runnable step) {
    pending.requireOwnerThread();
    try {
      step.run();
    } catch (LogGapException e) {
      disconnect();
      handleGap(e);
    } catch (IncompleteLogException e) {
      disconnect();
      if (ServerCheck.isReadFrom(source, pending.server())
          && e.concernsAny(pending.sourceTables())) {
        edits.markAllStale(e.summary());
      }
      throw e;
    } catch (RuntimeException e) {
      disconnect();
      if (!stopped) {
        throw e;
      }
    }
  }

  private ChangeLog log() {
    ChangeLog open = log;
    if (open == null) {
      open = source.openLog(resumeAt);
      log = open;
      forgetOtherServers(source.end());
      for (Table table : pending.sourceTables()) {
        Copy copy = table.copy();
        Position from =
            copy == null || source.reached(resumeAt, copy.lowWatermark())
                ? resumeAt
                : copy.lowWatermark();
        if (table.following().isPresent()) {
          open.follow(table.following().get().schema().inSource(), from);
        }
      }
    }
    return open;
  }

  /**
   * After a failover, the new server may lack transactions that the old one had already shown to a
   * copy, a goal or a sample. Whatever rests on those is thrown away.
   */
  private void forgetOtherServers(Position here) {
    if (!source.sameServer(resumeAt, here)) {
      sample = null;
      gaps++;
    }
    for (Table table : pending.sourceTables()) {
      Copy copy = table.copy();
      if (copy != null && !source.sameServer(copy.lowWatermark(), here)) {
        edits.markStale(table, "the source failed over while it was copied");
      }
    }
  }

  private void handleGap(LogGapException gap) {
    // The gap may only mean that the URL leads to a wrong server, which must change nothing.
    source.requireKnown(resumeAt, pending.server());
    LOG.warn("{}: {} Every table will be copied again.", context.name(), gap.getMessage());
    beginGap(gap.summary());
  }

  private void beginGap(String reason) {
    resumeAt = Position.NONE;
    sample = null;
    gaps++;

    edits.markAllStale(reason);
  }

  /**
   * Advances the time through which the pending commit has every transaction. There are two kinds
   * of evidence. Having read a transaction shows that all earlier ones were read. An idle log has
   * no transactions to show that, so once a second the source is asked for its time and its log's
   * end, and that time counts as soon as the log has been read to that end.
   */
  private void trackTime(long now) {
    if (now - sampledAtMillis >= SAMPLE_EVERY_MILLIS) {
      long millis = source.completeThroughMillis(now);
      sampledAtMillis = now;
      replicaAtMillis = millis > 0 && millis < now ? millis : Long.MAX_VALUE;
      if (sample == null && millis - pending.completeThroughMillis() >= SAMPLE_EVERY_MILLIS) {
        sample = new Sample(source.end(), millis);
      }
    }
    // A write made on a replica itself may be newer than transactions that the replica has yet to
    // get from its primary, so the replica's own progress limits the time.
    pending.completeThrough(Math.min(replicaAtMillis, Math.min(now, sink.lastCommitMillis())));
    if (sample != null && reached(sample.end())) {
      pending.completeThrough(sample.millis());
      sample = null;
    }
  }

  /** Ends the progress bar of a backlog, because the backlog is over or reading pauses. */
  public void endProgress() {
    pending.requireOwnerThread();
    inBacklog = false;
    backlog.end();
  }

  /** Aborts the reading, even within a long transaction. Any thread may call it. */
  public void stop() {
    stopped = true;
    closeLog();
  }

  private void closeLog() {
    ChangeLog open = log;
    if (open != null) {
      open.close();
    }
  }

  public void disconnect() {
    sink.abort();
    resumeAt = position();
    closeLog();
    log = null;

    endProgress();
  }

  /** Disconnects, and frees the local disk. */
  public void close() {
    disconnect();
    derived.close();
  }
}
