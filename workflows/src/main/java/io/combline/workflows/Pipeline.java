package io.combline.workflows;

import io.combline.core.model.PauseReason;
import io.combline.core.model.Request;
import io.combline.core.model.RequestEnvelope;
import io.combline.core.model.Response;
import io.combline.core.model.SourceState;
import io.combline.core.spi.DeposedException;
import io.combline.core.spi.IncompleteLogException;
import io.combline.hdfs.control.LeaseFile;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.control.PauseFile;
import io.combline.hdfs.control.RequestFiles;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.hdfs.manifest.ManifestWriter;
import io.combline.workflows.state.Recovery;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One source, as commands see it. It becomes the owner, or asks the process that is. */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration STANDBY_POLL = Duration.ofMillis(500);

  private final Setup setup;
  private final ManifestLog log;
  private final LeaseFile ownerFile;
  private final RequestFiles mailbox;
  private @Nullable Owner owner;
  private volatile boolean stopped;

  public Pipeline(Setup setup) {
    this.setup = setup;
    this.log = new ManifestLog(setup.folder());
    this.ownerFile = new LeaseFile(setup.folder());
    this.mailbox = new RequestFiles(setup.folder());
  }

  public Setup setup() {
    return setup;
  }

  /** The newest committed state; empty before the first sync. */
  public Optional<SourceState> state() {
    return log.latest();
  }

  public Status status() {
    return own()
        .flatMap(Owner::status)
        .orElseGet(() -> Status.read(setup.name(), setup.folder(), setup.targetNames()));
  }

  /** For a source that could not be checked: waits until it answers, and throws if it is unfit. */
  public void awaitFitSource() throws InterruptedException {
    Retry retry = setup.retry("connecting");
    if (retry.insistOn(this::hasCompleteLog)) {
      retry.insistOn(setup.source()::check).forEach(finding -> finding.requirePassed(setup.name()));
    }
    // A misspelt rule would hide nothing.
    retry.insist(
        () ->
            setup
                .privateColumns()
                .check(
                    setup.source(),
                    log.head().state().map(SourceState::droppedAndSourceTables).orElse(List.of())));
  }

  /** Throws if the source is held. An incomplete log is left to the owner, which tells readers. */
  private boolean hasCompleteLog() {
    try {
      KnownServer.require(setup.name(), setup.source(), setup.folder());
      return true;
    } catch (IncompleteLogException e) {
      return false;
    }
  }

  public boolean isOwner() {
    return own().isPresent();
  }

  /** A state that the views have reached, if they have reached any. */
  public Optional<SourceState> published() {
    return own()
        .flatMap(Owner::published)
        .or(() -> log.at(new MarkFiles(setup.folder()).published().commit()));
  }

  /** Follows the source until {@link #stop}, as a standby while another process is the owner. */
  public void run() throws InterruptedException {
    refuseNewerFormat();
    Retry retry = setup.retry("becoming the owner");
    String waitingFor = "";
    while (!stopped) {
      Optional<String> obstacle = retry.attemptOn(this::tryToFollow).flatMap(found -> found);
      Optional<Owner> own = own();
      if (own.isPresent()) {
        LOG.info("{}: following the source.", setup.name());
        awaitEnd(own.get());
        waitingFor = "";
      } else {
        if (obstacle.isPresent() && !obstacle.get().equals(waitingFor)) {
          waitingFor = obstacle.get();
          LOG.info("{}", waitingFor);
        }
        Thread.sleep(STANDBY_POLL.toMillis());
      }
    }
  }

  /** Gives what stands in the way, if anything does. */
  private Optional<String> tryToFollow() {
    Optional<PauseReason> pause = new PauseFile(setup.folder()).read();
    if (pause.isPresent()) {
      return Optional.of(pause.get().explain(setup.name()));
    }
    return tryToOwn(true, false) || stopped
        ? Optional.empty()
        : Optional.of(setup.name() + ": another process is the owner; waiting as a standby.");
  }

  /** Has a request done, and returns the lines that say what was. */
  public List<String> perform(Request request) throws InterruptedException {
    refuseNewerFormat();
    while (true) {
      new Switch(setup.name(), setup.folder()).requireOn();
      Optional<Response> answer =
          own().isPresent() || tryToOwn(request) ? askOwnOwner(request) : askByMail(request);
      if (answer.isPresent()) {
        return answer.get().linesOrThrow();
      }
    }
  }

  /** Before anything is written. */
  private void refuseNewerFormat() {
    if (own().isEmpty()) {
      log.requireKnownFormat();
    }
  }

  private Optional<Response> askOwnOwner(Request request) throws InterruptedException {
    Owner own = own().orElseThrow();
    CompletableFuture<Response> answer = own.submit(request);
    Loop.valueOf(CompletableFuture.anyOf(answer, own.ended().handle((result, failure) -> true)));
    if (answer.isDone()) {
      return Optional.of(answer.join());
    }
    awaitEnd(own);
    failIfStopped();
    return Optional.empty();
  }

  /** Empty if the owner went away, and this process has taken its place. */
  private Optional<Response> askByMail(Request request) throws InterruptedException {
    failIfStopped();
    String id = mailbox.post(new RequestEnvelope(request, setup.selection()));
    try {
      while (true) {
        Thread.sleep(POLL.toMillis());
        failIfStopped();
        new Switch(setup.name(), setup.folder()).requireOn();
        Optional<Response> answer = mailbox.responseTo(id);
        if (answer.isPresent() || tryToOwn(request)) {
          return answer;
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

  private synchronized Optional<Owner> own() {
    return Optional.ofNullable(owner);
  }

  private boolean tryToOwn(Request request) {
    return tryToOwn(false, request.kind() == Request.Kind.ACCEPT);
  }

  /**
   * @param accepting whether the user allows it to take over another installation's place
   */
  private synchronized boolean tryToOwn(boolean endless, boolean accepting) {
    if (stopped || !ownerFile.tryAcquire()) {
      return false;
    }
    try {
      // Whoever pauses waits for the owner file, so one of us sees the other's.
      if (new PauseFile(setup.folder()).read().isPresent()) {
        ownerFile.release();
        return false;
      }
      ManifestWriter writer = new ManifestWriter(setup.folder());
      SourceState start =
          Recovery.stateToGoOnFrom(setup, writer.recover(this::keepClaim), accepting);
      owner = new Owner(setup, ownerFile, writer, start, endless);
    } catch (DeposedException e) {
      return false;
    } catch (RuntimeException e) {
      ownerFile.release();
      throw e;
    }
    owner.start();
    return true;
  }

  private void keepClaim() {
    failIfStopped();
    ownerFile.renew();
  }

  private void awaitEnd(Owner own) throws InterruptedException {
    try {
      Loop.valueOf(own.ended());
    } catch (DeposedException e) {
      LOG.warn("{}: {}.", setup.name(), e.getMessage());
    } finally {
      synchronized (this) {
        owner = null;
      }
    }
  }

  /** From any thread: has what was read committed, and the running call end. */
  public void stop() {
    stopped = true;
    own().ifPresent(Owner::stop);
  }

  @Override
  public void close() {
    stop();
    try {
      for (Owner own : own().stream().toList()) {
        awaitEnd(own);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
