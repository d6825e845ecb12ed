package io.combline.workflows.commit;

import io.combline.core.model.SourceState;
import io.combline.hdfs.manifest.ManifestWriter;
import io.combline.workflows.Loop;
import io.combline.workflows.Retry;
import io.combline.workflows.Tally;
import io.combline.workflows.Workbench;
import io.combline.workflows.state.Draft;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

/** Writes one sealed block while the next fills. */
final class Committer {
  private final ManifestWriter writer;
  private final Loop loop;
  private final ExecutorService thread;
  private final Retry retry;
  private final Consumer<SourceState> next;
  private final Tally tally;
  private volatile SourceState committed;

  Committer(Workbench bench, ManifestWriter writer, Retry retry, Consumer<SourceState> next) {
    this.writer = writer;
    this.committed = bench.draft().sealed();
    this.tally = bench.setup().tally();
    this.loop = bench.loop();
    this.thread = loop.pool("commit", 1);
    this.retry = retry;
    this.next = next;
  }

  long committed() {
    return committed.commit();
  }

  SourceState committedState() {
    return committed;
  }

  void submit(Draft.Sealed sealed) {
    loop.start(
        thread,
        () -> {
          try {
            retry.insist(() -> writer.commit(sealed.state(), sealed.files()));
          } finally {
            sealed.block().close();
          }
          tally.committed(committed, sealed.state(), sealed.files().values());
          committed = sealed.state();
          next.accept(sealed.state());
          loop.wake();
        });
  }
}
