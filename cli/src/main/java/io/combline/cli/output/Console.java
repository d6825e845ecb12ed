package io.combline.cli.output;

import io.combline.cli.logging.LogFormat;
import io.combline.cli.logging.LoggingWriter;
import io.combline.core.spi.Progress;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/**
 * A command's streams and environment. Results go to {@code out}, and everything else to {@code
 * err}.
 *
 * @param bytes the stream under {@code out}, for a result that is not text
 */
public record Console(
    InputStream in,
    PrintWriter out,
    OutputStream bytes,
    PrintWriter err,
    Map<String, String> environment,
    Progress progress) {
  public Console {
    err = TerminalText.escaping(err);
  }

  /**
   * Uses the streams of this process. Java cannot tell whether stderr is a terminal, so the
   * launcher script says so in a property.
   */
  public static Console ofProcess(LogFormat format) {
    OutputStream out = new FileOutputStream(FileDescriptor.out);
    OutputStream err = System.err;
    Progress progress = Progress.NONE;
    if (format == LogFormat.TEXT && Boolean.getBoolean("combline.terminal")) {
      ProgressBars bars = new ProgressBars(System.err, System::nanoTime);
      out = bars.above(out);
      err = bars.above(err);
      progress = bars;
    }
    if (format == LogFormat.TEXT) {
      System.setErr(TerminalText.forLog(err));
    }
    return new Console(
        System.in,
        new PrintWriter(out, false, StandardCharsets.UTF_8),
        out,
        format == LogFormat.JSON
            ? new PrintWriter(new LoggingWriter(), true)
            : new PrintWriter(System.err, true, StandardCharsets.UTF_8),
        System.getenv(),
        progress);
  }

  /** Prints a line of the result at once, with its control characters escaped. */
  public void say(String line) {
    out.println(TerminalText.escape(line));
    out.flush();
  }
}
