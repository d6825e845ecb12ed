package io.combline.cli.output;

import io.combline.core.spi.Progress;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;

/** Draws a bar for each running job, below everything else that is written to the terminal. */
public final class ProgressBars implements Progress {
  private static final long REDRAW_NANOS = 200_000_000;
  private static final int CELLS = 16;
  private static final int MAX_BARS = 8;

  // Wrapping is turned off while the bars are drawn, since only one line is erased for each bar.
  private static final String NO_WRAP = "\033[?7l";
  private static final String WRAP = "\033[?7h";
  private static final String ERASE_LINE_ABOVE = "\033[A\033[2K";

  private record Bar(long startNanos, long startCount, double startFraction, String line) {}

  private final PrintStream terminal;
  private final LongSupplier clock;
  private final Map<String, Bar> bars = new LinkedHashMap<>();
  private int drawn;
  private long drawnAt;

  public ProgressBars(PrintStream terminal, LongSupplier nanoClock) {
    this.terminal = terminal;
    this.clock = nanoClock;
    this.drawnAt = nanoClock.getAsLong();
  }

  @Override
  public synchronized void show(String job, long count, String unit, double fraction) {
    long now = clock.getAsLong();
    // Estimates can be low, and a job that still reports is not done.
    double done = Math.max(0, Math.min(0.99, fraction));
    Bar bar = bars.getOrDefault(job, new Bar(now, count, done, ""));
    double seconds = (now - bar.startNanos()) / 1e9;
    int filled = (int) (done * CELLS);
    String line =
        String.format(
            Locale.ROOT,
            "%s [%s%s] %2d%% %,d %s",
            TextTable.escapeControls(job),
            "#".repeat(filled),
            ".".repeat(CELLS - filled),
            (int) (done * 100),
            count,
            unit);
    if (seconds > 0 && done > bar.startFraction()) {
      double rate = (count - bar.startCount()) / seconds;
      long left = (long) Math.ceil(seconds * (1 - done) / (done - bar.startFraction()));
      line +=
          String.format(
              Locale.ROOT,
              rate < 10 ? ", %.1f/s, %s left" : ", %,.0f/s, %s left",
              rate,
              Times.brief(Duration.ofSeconds(left)));
    }
    bars.put(job, new Bar(bar.startNanos(), bar.startCount(), bar.startFraction(), line));
    if (now - drawnAt >= REDRAW_NANOS) {
      drawnAt = now;
      draw();
    }
  }

  @Override
  public synchronized void end(String job) {
    if (bars.remove(job) != null && drawn > 0) {
      draw();
    }
  }

  /** Wraps a stream so that its text appears above the bars. */
  public OutputStream above(OutputStream stream) {
    return new OutputStream() {
      @Override
      public void write(int single) throws IOException {
        write(new byte[] {(byte) single}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        synchronized (ProgressBars.this) {
          terminal.print(erasure());
          terminal.flush();
          stream.write(bytes, offset, length);
          stream.flush();
        }
      }
    };
  }

  private void draw() {
    StringBuilder text = new StringBuilder(erasure()).append(NO_WRAP);
    bars.values().stream().limit(MAX_BARS).forEach(bar -> text.append(bar.line()).append('\n'));
    drawn = Math.min(MAX_BARS, bars.size());
    terminal.print(text.append(WRAP));
    terminal.flush();
  }

  private String erasure() {
    String erasure = ERASE_LINE_ABOVE.repeat(drawn);
    drawn = 0;
    return erasure;
  }
}
