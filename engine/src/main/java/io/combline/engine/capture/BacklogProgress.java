package io.combline.engine.capture;

import io.combline.engine.context.SourceContext;

/** Shows how much of a backlog has been read, judging by the commit times of its transactions. */
final class BacklogProgress {
  private final SourceContext context;
  private final StagingChangeSink sink;
  private final String job;
  private long firstCommitMillis;
  private long changesBefore;

  BacklogProgress(SourceContext context, StagingChangeSink sink) {
    this.context = context;
    this.sink = sink;
    this.job = context.name() + ": reading the log";
  }

  void show() {
    long at = sink.lastCommitMillis();
    if (firstCommitMillis == 0) {
      firstCommitMillis = at;
    }
    long endMillis = Math.max(at + 1, context.clock().millis());
    double fraction =
        (double) (at - firstCommitMillis) / Math.max(1, endMillis - firstCommitMillis);
    context.progress().show(job, sink.changes() - changesBefore, "lines", fraction);
  }

  void end() {
    firstCommitMillis = 0;
    changesBefore = sink.changes();
    context.progress().end(job);
  }
}
