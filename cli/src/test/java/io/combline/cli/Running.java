package io.combline.cli;

import io.combline.cli.output.Console;
import io.combline.core.spi.Progress;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A command that runs on a thread of the test's JVM. */
final class Running implements AutoCloseable {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final Main main;
  private final CompletableFuture<Integer> exitCode;

  Running(List<String> args, String input, Map<String, String> environment) {
    main =
        new Main(
            new Console(
                new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
                new PrintWriter(out),
                bytes,
                new PrintWriter(err),
                environment,
                Progress.NONE));
    exitCode =
        CompletableFuture.supplyAsync(
            () -> main.execute(args.toArray(String[]::new)), job -> new Thread(job).start());
  }

  Outcome await() {
    try {
      return new Outcome(
          exitCode.orTimeout(15, TimeUnit.MINUTES).join(), out.toString(), err.toString());
    } finally {
      main.stop();
    }
  }

  /** Returns the binary output of a command that must succeed. */
  byte[] awaitBytes() {
    await().expect(0);
    return bytes.toByteArray();
  }

  /** Fails if the command had failed before it was stopped. */
  @Override
  public void close() {
    main.stop();
    await().expect(0);
  }
}
