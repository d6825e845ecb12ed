package io.combline.workflows.commit;

import io.combline.core.model.PublishedMark;
import io.combline.core.model.SourceState;
import io.combline.core.spi.Block;
import io.combline.core.spi.Views;
import io.combline.hdfs.manifest.ManifestWriter;
import io.combline.workflows.Loop;
import io.combline.workflows.Policy;
import io.combline.workflows.Retry;
import io.combline.workflows.Status;
import io.combline.workflows.Workbench;
import io.combline.workflows.capture.Capture;
import io.combline.workflows.state.Draft;
import java.util.Optional;

/** Decides when the draft is sealed, and takes each commit on to storage and to Hive. */
public final class Commits {
  /** A state in storage, which has every transaction before that time. */
  public record Committed(SourceState state, long completeThroughMillis) {}

  /** A block stops growing here, even in a backlog. */
  private static final long FULL_BYTES = 64L << 20;

  /**
   * A position that only other tables' changes have moved is committed after this many intervals.
   */
  private static final int IDLE_INTERVALS = 6;

  private final Draft draft;
  private final Loop loop;
  private final Policy.Blocks policy;
  private final Capture capture;
  private final Retry committing;
  private final Retry publishing;
  private final ManifestWriter writer;
  private final Committer committer;
  private final Publisher publisher;
  private Committed lastSealed;
  private volatile Committed latest;
  private long wantedCommit;
  private long openedAt;
  private boolean open;
  private long seenPublished;

  public Commits(Workbench bench, Capture capture, ManifestWriter writer, Views views) {
    this.draft = bench.draft();
    this.loop = bench.loop();
    this.policy = bench.setup().policy().blocks();
    this.capture = capture;
    this.writer = writer;
    this.committing = bench.setup().retry("committing");
    this.publishing = bench.setup().retry("publishing to Hive");
    this.publisher = new Publisher(views, bench, publishing);
    this.committer = new Committer(bench, writer, committing, publisher::offer);
    this.lastSealed = new Committed(draft.sealed(), draft.completeThroughMillis());
    this.latest = lastSealed;
    // The first commit holds nothing new. It fences the last owner.
    this.wantedCommit = draft.nextCommit();
  }

  public void start() {
    loop.start("publish", publisher::run);
    loop.start("audit", publisher::audit);
  }

  public long committed() {
    return committer.committed();
  }

  public SourceState committedState() {
    return committer.committedState();
  }

  public Committed latest() {
    return latest;
  }

  long publishedCommit() {
    return publisher.publishedCommit();
  }

  public Optional<SourceState> published() {
    return publisher.published();
  }

  /** Empty until this owner has published. */
  public Optional<Status> status() {
    return publisher.status();
  }

  public long oldestNeededCommit() {
    return publisher.oldestNeededCommit();
  }

  /** Whether the block must be written before more is read. */
  public boolean full() {
    return draft.block().bytes() >= FULL_BYTES;
  }

  /** Has everything so far committed soon, and gives the commit that will hold it. */
  public long flush() {
    wantedCommit = changed() ? draft.nextCommit() : Math.max(wantedCommit, draft.sealed().commit());
    return wantedCommit;
  }

  /** Has the whole state committed soon, so that it needs no earlier manifest. */
  public void checkpoint() {
    writer.requestCheckpoint();
    wantedCommit = draft.nextCommit();
  }

  /** For a sync: has the next publish try the tables that Hive has refused. */
  public void retryRefused() {
    publisher.retryRefused();
  }

  /** For other threads: returns once storage has everything that is in the draft now. */
  public void awaitCommitted() throws InterruptedException {
    long commit = loop.call(this::flush);
    loop.await(() -> committed() >= commit, committing::throwIfHopeless);
  }

  /** For other threads: returns once readers see everything that is in the draft now. */
  public void awaitPublished() throws InterruptedException {
    PublishedMark goal = loop.call(() -> new PublishedMark(flush(), draft.completeThroughMillis()));
    publisher.hurry(goal);
    loop.await(() -> publisher.reached(goal), this::throwIfHopeless);
    loop.run(
        () -> {
          noticePublished();
          noticeCommitted();
          latest =
              new Committed(
                  latest.state(),
                  Math.max(latest.completeThroughMillis(), goal.completeThroughMillis()));
        });
  }

  public void throwIfHopeless() {
    committing.throwIfHopeless();
    publishing.throwIfHopeless();
  }

  /** For a shutdown: whether that commit is through, or cannot be got through now. */
  public boolean drained(long commit) {
    return committing.failing()
        || (committed() >= commit && (publishing.failing() || publishedCommit() >= commit));
  }

  public void advance() {
    noticePublished();
    noticeCommitted();
    capture.settle();
    if (!open && changed()) {
      open = true;
      openedAt = System.nanoTime();
    }
    if (committed() == draft.sealed().commit() && due()) {
      if (full()) {
        publisher.expectFullBlock(draft.nextCommit());
      }
      Draft.Sealed sealed = draft.seal(capture.position(), System.currentTimeMillis());
      open = false;
      noteComplete();
      committer.submit(sealed);
    } else if (draft.block().lines() == 0 && !draft.edited()) {
      noteComplete();
    }
  }

  /** For when the draft has nothing that the last seal lacks. */
  private void noteComplete() {
    lastSealed = new Committed(draft.sealed(), draft.completeThroughMillis());
    publisher.completeThrough(draft.sealed().commit(), draft.completeThroughMillis());
  }

  private void noticeCommitted() {
    SourceState state = committedState();
    long millis =
        lastSealed.state().commit() == state.commit() ? lastSealed.completeThroughMillis() : 0;
    latest = new Committed(state, Math.max(latest.completeThroughMillis(), millis));
  }

  private void noticePublished() {
    long commit = publishedCommit();
    if (commit > seenPublished) {
      seenPublished = commit;
      draft.published(commit, System.currentTimeMillis());
    }
  }

  private boolean changed() {
    return draft.edited()
        || draft.block().lines() > 0
        || !capture.position().equals(draft.sealed().position());
  }

  private boolean due() {
    Block block = draft.block();
    long changes = block.lines() - (block.seqno() - draft.sealed().seqno());
    long patience =
        policy.interval().toNanos() * (block.lines() > 0 || draft.edited() ? 1 : IDLE_INTERVALS);
    return wantedCommit > draft.sealed().commit()
        || full()
        || (open && System.nanoTime() - openedAt >= patience)
        || (!capture.inBacklog() && (draft.edited() || changes >= policy.rows()));
  }
}
