package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.Request;
import io.combline.core.model.RequestEnvelope;
import io.combline.core.model.Response;
import io.combline.core.spi.Mailbox;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.Retry;
import io.combline.engine.task.TaskScheduler;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes requests from this process and from the mailbox, and serves each on a thread of its own.
 */
final class RequestServer {
  private static final Logger LOG = LoggerFactory.getLogger(RequestServer.class);
  private static final Duration POLL = Duration.ofMillis(500);

  /** After an edit of the config, a new owner replaces the old one within this time. */
  private static final Duration RELOAD_TIME = Duration.ofSeconds(30);

  private final SourceContext context;
  private final RequestHandler handler;
  private final Worker threads;
  private final Worker mailThread;
  private final Mailbox mailbox;
  private final Retry retry;
  private final CompletableFuture<Boolean> opened = new CompletableFuture<>();

  private volatile boolean closed;

  /** The ids of the mailbox's requests that are being served. Only the mail thread uses them. */
  private final Set<String> taken = new HashSet<>();

  RequestServer(TaskContext tasks, RequestHandler handler) {
    this.context = tasks.context();
    this.handler = handler;
    this.threads = tasks.loop().newWorker("request", TaskScheduler.UNBOUNDED);
    this.mailThread = tasks.loop().newWorker("mail", 1);
    this.mailbox = context.storage().mailbox();
    this.retry = context.newRetry("reading requests");
  }

  /** Begins to serve. Until the previous owner is fenced, requests wait. */
  void open() {
    opened.complete(true);
    mailThread.every(POLL, this::takeMail);
  }

  /**
   * A request that fails because this owner is ending gets no response, so that the next owner
   * serves it.
   */
  void close() {
    closed = true;
  }

  /** The future is never done if the owner ends first. */
  CompletableFuture<Response> submit(Request request) {
    CompletableFuture<Response> response = new CompletableFuture<>();
    threads.start(() -> response.complete(serve(request)));
    return response;
  }

  private Response serve(Request request) throws InterruptedException {
    try {
      context.scheduler().resultOf(opened);
      return new Response(null, handler.perform(request));
    } catch (ComblineException e) {
      if (closed) {
        throw new InterruptedException("The owner has ended");
      }
      return Response.failed(e);
    }
  }

  private void takeMail() throws InterruptedException {
    List<String> waiting = retry.retryForeverOn(mailbox::waiting);
    taken.retainAll(waiting);
    for (String id : waiting) {
      if (taken.add(id)) {
        threads.start(() -> respond(id));
      }
    }
  }

  private void respond(String id) throws InterruptedException {
    Optional<Response> response = responseTo(id);
    if (response.isPresent()) {
      retry.retryForever(() -> mailbox.respond(id, response.get()));
    }
  }

  /** The result is empty if the sender has withdrawn the request. */
  private Optional<Response> responseTo(String id) throws InterruptedException {
    try {
      Optional<RequestEnvelope> mail = retry.retryForeverOn(() -> mailbox.request(id));
      return mail.isEmpty() ? Optional.empty() : Optional.of(serve(mail.get()));
    } catch (ComblineException e) {
      LOG.warn("{}: refused another command's request. {}", context.name(), e.summary());
      return Optional.of(Response.failed(e));
    }
  }

  private Response serve(RequestEnvelope mail) throws InterruptedException {
    // A request for snapshots comes from a command that reads too little of the config to compare.
    if (mail.request().kind() == Request.Kind.SNAPSHOT
        || mail.selection().equals(context.selection())) {
      return serve(mail.request());
    }
    // If the config was just edited, this owner ends during the wait, and the next one responds.
    context.scheduler().sleep(RELOAD_TIME);
    return Response.failed(
        ComblineException.user(
            "The process that follows %s has a config with other tables, rules or targets.\nUse the same config, or see its log for why it has not applied your edit."
                .formatted(context.name())));
  }
}
