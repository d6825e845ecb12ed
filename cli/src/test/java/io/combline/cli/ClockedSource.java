package io.combline.cli;

import static org.awaitility.Awaitility.await;

import io.combline.cli.config.Config;
import io.combline.cli.output.Console;
import io.combline.cli.process.Invocation;
import io.combline.cli.wiring.Services;
import io.combline.core.model.Request;
import io.combline.core.spi.Progress;
import io.combline.engine.Pipeline;
import io.combline.engine.context.SourceContext;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;

/** A project's only source on its real servers, in a process that goes by a {@link TestClock}. */
final class ClockedSource implements AutoCloseable {
  private final Invocation invocation;
  final Pipeline pipeline;

  ClockedSource(Project project, TestClock clock) {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    invocation =
        new Invocation(
            new Console(
                InputStream.nullInputStream(),
                nowhere,
                OutputStream.nullOutputStream(),
                nowhere,
                project.environment,
                Progress.NONE));
    Services services =
        new Services(Config.load(project.config(), project.environment), invocation);
    SourceContext context = services.context(services.sourceNames().get(0), clock);
    pipeline = invocation.resources().add(new Pipeline(context));
  }

  /** Does what a {@code sync} from cron does at that time. */
  static void syncAt(Project project, Instant time) throws InterruptedException {
    try (ClockedSource once = new ClockedSource(project, new TestClock(time))) {
      once.sync();
    }
  }

  void sync() throws InterruptedException {
    pipeline.perform(Request.of(Request.Kind.SYNC, List.of()));
  }

  /** Does what {@code run} does, and returns once this process is the owner. */
  ClockedSource run() {
    new Thread(
            new FutureTask<>(
                () -> {
                  pipeline.run();
                  return true;
                }))
        .start();
    await().atMost(Duration.ofMinutes(1)).until(pipeline::isOwner);
    return this;
  }

  @Override
  public void close() {
    invocation.resources().close();
  }
}
