package io.combline.engine.capture;

import io.combline.core.model.Copy;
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
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.HistoryTracker;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableEdits;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the source's log into the pending commit, and knows how far behind it is. */
public final class LogCapture {
  private static final Logger LOG = LoggerFactory.getLogger(LogCapture.class);

  /** How long one call reads, and so how long other work may wait. */
  private static final Duration SLICE = Duration.ofMillis(50);

  /** A transaction older than this is part of a backlog. */
  private static final long BACKLOG_MILLIS = 2000;

  private static final long SAMPLE_EVERY_MILLIS = 1000;

  /** Where the source's log ended when it had every transaction before some time. */
  private record Sample(Position end, long millis) {}

  private final SourceContext context;
  private final Source source;
  private final PendingCommit pending;
  private final TableEdits edits;
  private final StagingChangeSink sink;
  private volatile @Nullable ChangeLog log;
  private volatile boolean stopped;

  private Position resumeAt;
  private long firstCommitAfterGap;
  private @Nullable Sample sample;
  private long sampledAtMillis;
  private long replicaAtMillis;
  private boolean inBacklog;
  private long backlogStartMillis;
  private long changesBeforeBacklog;
  private long gaps;

  public LogCapture(SourceContext context, PendingCommit pending, TableEdits edits) {
    this.context = context;
    this.source = context.source();
    this.pending = pending;
    this.edits = edits;
    this.sink =
        new StagingChangeSink(
            pending, edits, new HistoryTracker(context.history(), pending, context.clock()));
    this.resumeAt = pending.sealed().position();
  }

  public Position position() {
    ChangeLog open = log;
    return open == null ? resumeAt : open.position();
  }

  public boolean reached(Position goal) {
    return source.reached(position(), goal);
  }

  public boolean inBacklog() {
    return inBacklog;
  }

  /** How often the log broke off or moved to another server. Earlier goals may never be reached. */
  public long gaps() {
    return gaps;
  }

  /** Whether there is a position to go by, which there is not just after a gap. */
  public boolean hasPosition() {
    return !position().equals(Position.NONE);
  }

  /**
   * Proves that the server is the known one. If there is no position, begins a new log there.
   *
   * @return false until the gap is committed. A new log may replace what the source keeps for the
   *     old one, and after a crash that would look like another installation's work
   */
  public boolean prepare(SourceState committed) {
    if (log != null) {
      return true;
    }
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
    pending.server(source.identity());
  }

  /** False if the URL has begun to lead elsewhere. The next connection then finds out where. */
  public boolean stillOnKnownServer() {
    if (pending.server().equals(Optional.of(source.identity()))) {
      return true;
    }
    disconnect();
    return false;
  }

  /** Takes the server for the known one, and has every table copied from it. */
  public void accept(ServerIdentity server) {
    disconnect();
    pending.server(server);
    beginGap("the server " + server + " was accepted");
  }

  /**
   * After {@link #prepare}: opens the log if it is not open, which proves that it continues ours.
   */
  public void connect() {
    withGapHandling(this::log);
  }

  /**
   * Reads for a moment.
   *
   * @param enough asked after each recent transaction, so that a sync stops at its goal
   */
  public void read(BooleanSupplier enough) {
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
    showProgress();
  }

  /** As {@link StagingChangeSink#numberHistoryEvents}. */
  public void numberHistoryEvents() {
    sink.numberHistoryEvents();
  }

  /** Stages a transaction of our own, between two of the source's. */
  public void inject(String id, Consumer<Block> changes) {
    numberHistoryEvents();
    try {
      changes.accept(pending.block());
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
    // After a gap, the committed position may be one of the old log.
    if (open != null && committed.commit() >= firstCommitAfterGap) {
      withGapHandling(() -> open.confirm(committed.position()));
    }
  }

  /** Follows a table from the start of its copy. */
  public void follow(TableSchema schema, Position start) {
    ChangeLog open = log;
    if (open != null) {
      withGapHandling(() -> open.follow(schema, start));
    }
  }

  private void withGapHandling(Runnable step) {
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

  /** What was seen of another server, beyond the log that we have read, may never come. */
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
    // A log that does not continue ours may be another server's.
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

  private void trackTime(long now) {
    if (now - sampledAtMillis >= SAMPLE_EVERY_MILLIS) {
      long millis = source.completeThroughMillis(now);
      sampledAtMillis = now;
      replicaAtMillis = millis > 0 && millis < now ? millis : Long.MAX_VALUE;
      if (sample == null && millis - pending.completeThroughMillis() >= SAMPLE_EVERY_MILLIS) {
        sample = new Sample(source.end(), millis);
      }
    }
    // A write to a replica itself has a time that its primary's transactions may not have reached.
    pending.completeThrough(Math.min(replicaAtMillis, Math.min(now, sink.lastCommitMillis())));
    if (sample != null && reached(sample.end())) {
      pending.completeThrough(sample.millis());
      sample = null;
    }
  }

  private void showProgress() {
    long at = sink.lastCommitMillis();
    if (!inBacklog) {
      endProgress();
      return;
    }
    if (backlogStartMillis == 0) {
      backlogStartMillis = at;
    }
    long endMillis = Math.max(at + 1, context.clock().millis());
    context
        .progress()
        .show(
            job(),
            sink.changes() - changesBeforeBacklog,
            "lines",
            (double) (at - backlogStartMillis) / Math.max(1, endMillis - backlogStartMillis));
  }

  /** For when reading pauses. */
  public void endProgress() {
    inBacklog = false;
    backlogStartMillis = 0;
    changesBeforeBacklog = sink.changes();
    context.progress().end(job());
  }

  private String job() {
    return context.name() + ": reading the log";
  }

  /** From any thread: gives up the reading of a long transaction. */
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
}
