package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.PauseReason;
import io.combline.core.model.Request;
import io.combline.core.model.RequestEnvelope;
import io.combline.core.model.Response;
import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.DeposedException;
import io.combline.core.spi.IncompleteLogException;
import io.combline.core.spi.Mailbox;
import io.combline.core.spi.Target;
import io.combline.engine.capture.ServerCheck;
import io.combline.engine.context.SourceContext;
import io.combline.engine.status.Status;
import io.combline.engine.task.Retry;
import io.combline.engine.task.TaskScheduler;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives commands access to one source. It makes this process the source's owner if there is none,
 * and otherwise sends the command's request to the process that is.
 */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration STANDBY_POLL = Duration.ofMillis(500);

  private final SourceContext context;
  private final CommitLog log;
  private final Election election;
  private final Mailbox mailbox;
  private final TaskScheduler scheduler;
  private @Nullable SourceOwner owner;
  private volatile boolean stopped;

  public Pipeline(SourceContext context) {
    this.context = context;
    this.log = context.storage().commits();
    this.election = new Election(context);
    this.mailbox = context.storage().mailbox();
    this.scheduler = context.scheduler();
  }

  public SourceContext context() {
    return context;
  }

  /** Returns the newest committed state, or nothing before the first sync. */
  public Optional<SourceState> state() {
    return log.latest();
  }

  public Status status() {
    return localOwner()
        .flatMap(SourceOwner::status)
        .orElseGet(
            () ->
                Status.read(
                    context.name(),
                    context.storage(),
                    context.targets().stream().map(Target::settings).toList()));
  }

  /**
   * Waits until the source answers, and throws if it fails a prerequisite. {@code run} calls this
   * for a source that was down when it started.
   */
  public void awaitFitSource() throws InterruptedException {
    Retry retry = context.newRetry("connecting");
    if (retry.retryForeverOn(this::hasCompleteLog)) {
      retry
          .retryForeverOn(context.source()::check)
          .forEach(finding -> finding.requirePassed(context.name()));
    }
    // A rule that misspells a private column would let that column be stored.
    retry.retryForever(
        () ->
            context
                .privateColumns()
                .check(
                    context.source(),
                    log.head().state().map(SourceState::droppedAndSourceTables).orElse(List.of())));
  }

  /**
   * Throws if the server is not the known one. An incomplete log is only returned, because an owner
   * must still start and tell readers that their tables are stale.
   */
  private boolean hasCompleteLog() {
    try {
      ServerCheck.require(context.name(), context.source(), context.storage());
      return true;
    } catch (IncompleteLogException e) {
      return false;
    }
  }

  public boolean isOwner() {
    return localOwner().isPresent();
  }

  /** Returns a state that the views have reached, or nothing if none is published. */
  public Optional<SourceState> published() {
    return localOwner()
        .flatMap(SourceOwner::published)
        .or(() -> log.at(context.storage().marks().published().commit()));
  }

  /** Follows the source until {@link #stop}, as a standby while another process is the owner. */
  public void run() throws InterruptedException {
    refuseNewerFormat();
    Retry retry = context.newRetry("becoming the owner");
    String waitingFor = "";
    while (!stopped) {
      Optional<String> obstacle = retry.attemptOn(this::tryToFollow).flatMap(found -> found);
      Optional<SourceOwner> local = localOwner();
      if (local.isPresent()) {
        LOG.info("{}: following the source.", context.name());
        awaitEnd(local.get());
        waitingFor = "";
      } else {
        if (obstacle.isPresent() && !obstacle.get().equals(waitingFor)) {
          waitingFor = obstacle.get();
          LOG.info("{}", waitingFor);
        }
        scheduler.sleep(STANDBY_POLL);
      }
    }
  }

  /** Tries to become the owner. If it cannot, it returns the reason as a line for the log. */
  private Optional<String> tryToFollow() {
    Optional<PauseReason> pause = context.storage().pauseFlag().read();
    if (pause.isPresent()) {
      return Optional.of(pause.get().explain(context.name()));
    }
    return tryToOwn(Election.Purpose.RUN) || stopped
        ? Optional.empty()
        : Optional.of(context.name() + ": another process is the owner; waiting as a standby.");
  }

  /** Has the owner carry out a request, and returns the lines that report the result. */
  public List<String> perform(Request request) throws InterruptedException {
    refuseNewerFormat();
    while (true) {
      requireNotPaused();
      Optional<Response> response =
          localOwner().isPresent() || tryToOwn(request)
              ? askLocalOwner(request)
              : askByMail(request);
      if (response.isPresent()) {
        return response.get().linesOrThrow();
      }
    }
  }

  /** This must run before anything is written to a storage that a newer release may have made. */
  private void refuseNewerFormat() {
    if (localOwner().isEmpty()) {
      log.requireKnownFormat();
    }
  }

  private Optional<Response> askLocalOwner(Request request) throws InterruptedException {
    SourceOwner local = localOwner().orElseThrow();
    CompletableFuture<Response> response = local.submit(request);
    scheduler.resultOf(
        CompletableFuture.anyOf(response, local.whenEnded().handle((result, failure) -> true)));
    if (response.isDone()) {
      return Optional.of(response.join());
    }
    awaitEnd(local);
    failIfStopped();
    return Optional.empty();
  }

  /** The result is empty if the owner has ended and this process has taken its place. */
  private Optional<Response> askByMail(Request request) throws InterruptedException {
    failIfStopped();
    String id = mailbox.post(new RequestEnvelope(request, context.selection()));
    try {
      while (true) {
        scheduler.sleep(POLL);
        failIfStopped();
        requireNotPaused();
        Optional<Response> response = mailbox.responseTo(id);
        if (response.isPresent() || tryToOwn(request)) {
          return response;
        }
      }
    } finally {
      mailbox.withdraw(id);
    }
  }

  private void failIfStopped() {
    if (stopped) {
      throw new CancellationException();
    }
  }

  private synchronized Optional<SourceOwner> localOwner() {
    return Optional.ofNullable(owner);
  }

  private boolean tryToOwn(Request request) {
    return tryToOwn(
        request.kind() == Request.Kind.ACCEPT
            ? Election.Purpose.ACCEPT
            : Election.Purpose.REQUESTS);
  }

  private synchronized boolean tryToOwn(Election.Purpose purpose) {
    Optional<SourceOwner> won =
        stopped ? Optional.empty() : election.tryToWin(purpose, this::failIfStopped);
    owner = won.orElse(owner);
    return won.isPresent();
  }

  private void requireNotPaused() {
    Optional<PauseReason> pause = context.storage().pauseFlag().read();
    if (pause.isPresent()) {
      throw ComblineException.check(pause.get().explain(context.name()));
    }
  }

  private void awaitEnd(SourceOwner local) throws InterruptedException {
    try {
      scheduler.resultOf(local.whenEnded());
    } catch (DeposedException e) {
      LOG.warn("{}: {}.", context.name(), e.getMessage());
    } finally {
      synchronized (this) {
        owner = null;
      }
    }
  }

  /** Makes the owner commit what it has read, and ends the running call. Any thread may call it. */
  public void stop() {
    stopped = true;
    localOwner().ifPresent(SourceOwner::stop);
  }

  @Override
  public void close() {
    stop();
    try {
      for (SourceOwner local : localOwner().stream().toList()) {
        awaitEnd(local);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
