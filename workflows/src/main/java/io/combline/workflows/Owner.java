package io.combline.workflows;

import io.combline.core.ComblineException;
import io.combline.core.model.Request;
import io.combline.core.model.RequestEnvelope;
import io.combline.core.model.Response;
import io.combline.core.model.SourceState;
import io.combline.core.spi.Views;
import io.combline.hdfs.control.LeaseFile;
import io.combline.hdfs.control.PauseFile;
import io.combline.hdfs.control.RequestFiles;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.hdfs.manifest.ManifestWriter;
import io.combline.hive.HiveJobs;
import io.combline.hive.publish.HiveViews;
import io.combline.workflows.capture.Capture;
import io.combline.workflows.capture.Repair;
import io.combline.workflows.capture.Replication;
import io.combline.workflows.commit.Commits;
import io.combline.workflows.commit.NoViews;
import io.combline.workflows.delivery.Couriers;
import io.combline.workflows.state.Draft;
import io.combline.workflows.upkeep.Audit;
import io.combline.workflows.upkeep.CleanUp;
import io.combline.workflows.upkeep.Drain;
import io.combline.workflows.upkeep.HiveUpkeep;
import io.combline.workflows.upkeep.Upkeep;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one process's turn at committing, publishing and cleaning up for a source. */
final class Owner {
  private static final Logger LOG = LoggerFactory.getLogger(Owner.class);
  private static final Duration REST = Duration.ofMillis(50);
  private static final Duration HEARTBEAT = Duration.ofSeconds(1);
  private static final Duration SWEEP_EVERY = Duration.ofSeconds(30);
  private static final Duration AFTER_FAILED_MERGE = Duration.ofSeconds(5);
  private static final Duration RELOAD_PATIENCE = Duration.ofSeconds(30);
  private static final Duration LAST_COMMIT = Duration.ofSeconds(20);

  private final Setup setup;
  private final LeaseFile ownerFile;
  private final boolean endless;
  private final Loop loop;
  private final Draft draft;
  private final Views views;
  private final Capture capture;
  private final Commits commits;
  private final Replication replication;
  private final Couriers couriers;
  private final Upkeep upkeep;
  private final CleanUp cleanUp;
  private final Audit audit;
  private final RequestHandler handler;
  private final ExecutorService requests;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final CompletableFuture<Boolean> fenced = new CompletableFuture<>();
  private volatile boolean stopping;

  /**
   * @param endless whether to follow the source and merge unasked
   */
  Owner(
      Setup setup, LeaseFile ownerFile, ManifestWriter writer, SourceState start, boolean endless) {
    this.setup = setup;
    this.ownerFile = ownerFile;
    this.endless = endless;
    this.draft = new Draft(start);
    Workbench bench = Workbench.of(setup, draft);
    this.loop = bench.loop();
    Optional<HiveViews> hive =
        setup
            .hive()
            .map(
                settings ->
                    new HiveViews(
                        settings,
                        setup.name(),
                        setup.folder().location(),
                        new ManifestLog(setup.folder())::at));
    this.views = hive.isPresent() ? hive.get() : NoViews.INSTANCE;
    this.capture = new Capture(setup, draft, bench.edits());
    this.commits = new Commits(bench, capture, writer, views);
    this.replication = new Replication(bench, capture, commits, endless);
    this.couriers = new Couriers(bench, commits, replication);
    this.upkeep =
        hive.isPresent()
            ? new HiveUpkeep(
                bench,
                new HiveJobs(setup.requireHive(), setup.name(), setup.folder().location()),
                commits)
            : new Drain(bench, commits, couriers);
    this.cleanUp = new CleanUp(bench, views, commits, couriers);
    this.audit = new Audit(bench, commits);
    this.handler =
        new RequestHandler(
            commits,
            replication,
            couriers,
            upkeep,
            cleanUp,
            audit,
            new Repair(bench, capture, replication),
            endless);
    this.requests = loop.pool("request", 0);
  }

  void start() {
    Thread thread = new Thread(this::work, setup.name() + "-owner");
    thread.setDaemon(true);
    thread.start();
  }

  /** Done when the owner has stopped, with the failure that stopped it, if any. */
  CompletableFuture<Boolean> ended() {
    return ended;
  }

  Optional<Status> status() {
    return commits.status().map(status -> status.withTargets(couriers.marks()));
  }

  Optional<SourceState> published() {
    return commits.published();
  }

  /** Never done if the owner ends first. */
  CompletableFuture<Response> submit(Request request) {
    CompletableFuture<Response> answer = new CompletableFuture<>();
    loop.post(() -> loop.start(requests, () -> answer.complete(serve(request))));
    return answer;
  }

  /** From any thread: commits what was read, then ends. */
  void stop() {
    stopping = true;
    capture.stop();
    loop.wake();
  }

  private void work() {
    try {
      try {
        follow();
      } finally {
        release();
      }
      ended.complete(true);
    } catch (InterruptedException | RuntimeException | Error e) {
      ended.completeExceptionally(e);
    }
  }

  private void follow() throws InterruptedException {
    loop.start("heartbeat", this::beat);
    commits.start();
    long fence = commits.flush();
    while (!stopping && commits.committed() < fence) {
      commits.advance();
      loop.turn(REST);
      if (!endless) {
        commits.throwIfHopeless();
      }
    }
    commits.advance();
    fenced.complete(true);
    loop.start("mail", this::serveMail);
    if (endless) {
      upkeep.timers().forEach((name, job) -> loop.start(name, () -> everySecond(job)));
      couriers.startTimers();
      loop.start("clean-up", this::sweepRegularly);
      loop.start("file-audit", () -> everySecond(audit::tick));
    }
    while (!stopping) {
      boolean busy = replication.advance();
      commits.advance();
      loop.turn(busy ? Duration.ZERO : REST);
    }
    replication.close();
    long last = commits.flush();
    long deadline = System.nanoTime() + LAST_COMMIT.toNanos();
    while (!commits.drained(last) && System.nanoTime() < deadline) {
      commits.advance();
      loop.turn(REST);
    }
    if (commits.committed() < last) {
      LOG.warn(
          "{}: the last block could not be committed. The next start reads its changes again.",
          setup.name());
    }
  }

  private void release() throws InterruptedException {
    replication.close();
    upkeep.cancel();
    couriers.cancel();
    loop.close();
    draft.block().close();
    views.close();
    setup.tally().recoveredAll();
    try {
      ownerFile.release();
    } catch (ComblineException e) {
      LOG.debug("The owner file stays, and the next owner will wait five seconds", e);
    }
  }

  private Response serve(RequestEnvelope letter) throws InterruptedException {
    if (letter.selection().equals(setup.selection())) {
      return serve(letter.request());
    }
    // If the config was just edited, this owner is about to make way for one that has read it.
    Thread.sleep(RELOAD_PATIENCE.toMillis());
    return Response.failed(
        ComblineException.user(
            "The process that follows %s has a config with other tables, rules or targets.\nUse the same config, or see its log for why it has not taken up an edit."
                .formatted(setup.name())));
  }

  private Response serve(Request request) throws InterruptedException {
    try {
      Loop.valueOf(fenced);
      List<String> lines = handler.perform(request);
      cleanUp.sweep();
      return new Response(null, lines);
    } catch (ComblineException e) {
      return Response.failed(e);
    }
  }

  private void beat() throws InterruptedException {
    Retry retry = setup.retry("touching the owner file");
    while (true) {
      Thread.sleep(HEARTBEAT.toMillis());
      retry.insist(ownerFile::renew);
      if (!stopping && retry.insistOn(new PauseFile(setup.folder())::read).isPresent()) {
        stop();
      }
    }
  }

  private void serveMail() throws InterruptedException {
    RequestFiles mailbox = new RequestFiles(setup.folder());
    Retry retry = setup.retry("reading requests");
    Set<String> taken = new HashSet<>();
    while (true) {
      Thread.sleep(HEARTBEAT.toMillis() / 2);
      List<String> waiting = retry.insistOn(mailbox::waiting);
      taken.retainAll(waiting);
      for (String id : waiting) {
        if (taken.add(id)) {
          loop.start(requests, () -> answer(mailbox, id, retry));
        }
      }
    }
  }

  private void answer(RequestFiles mailbox, String id, Retry retry) throws InterruptedException {
    Optional<Response> answer;
    try {
      Optional<RequestEnvelope> letter = retry.insistOn(() -> mailbox.request(id));
      answer = letter.isEmpty() ? Optional.empty() : Optional.of(serve(letter.get()));
    } catch (ComblineException e) {
      LOG.warn("{}: a request is refused. {}", setup.name(), e.summary());
      answer = Optional.of(Response.failed(e));
    }
    for (Response found : answer.stream().toList()) {
      retry.insist(() -> mailbox.respond(id, found));
    }
  }

  private void everySecond(Loop.Job job) throws InterruptedException {
    while (true) {
      Thread.sleep(HEARTBEAT.toMillis());
      try {
        job.run();
      } catch (ComblineException e) {
        LOG.warn("{}: {}", setup.name(), e.getMessage());
        Thread.sleep(AFTER_FAILED_MERGE.toMillis());
      }
    }
  }

  private void sweepRegularly() throws InterruptedException {
    long grace = setup.policy().merging().grace().toMillis();
    while (true) {
      Thread.sleep(Math.max(HEARTBEAT.toMillis(), Math.min(grace, SWEEP_EVERY.toMillis())));
      cleanUp.sweep();
    }
  }
}
