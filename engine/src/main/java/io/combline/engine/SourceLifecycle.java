package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.PauseReason;
import io.combline.core.model.ViewState;
import io.combline.core.spi.Lease;
import io.combline.core.spi.PauseFlag;
import io.combline.core.spi.SourceStorage;
import io.combline.engine.task.TaskScheduler;
import java.time.Duration;
import java.util.Optional;

/** Pauses, resumes and removes a source, whichever process owns it. */
public record SourceLifecycle(String name, SourceStorage storage, TaskScheduler scheduler) {
  private static final Duration POLL = Duration.ofMillis(250);

  /** Returns once the owner has committed what it had read, and has stopped. */
  public void pause() throws InterruptedException {
    stopOwner(PauseReason.PAUSED);
  }

  /** Returns why the source was not followed, if it was not. */
  public Optional<PauseReason> resume() {
    PauseFlag flag = storage.pauseFlag();
    Optional<PauseReason> reason = flag.read();
    if (reason.equals(Optional.of(PauseReason.REMOVED))) {
      flag.deleteSource();
    }
    flag.clear();
    return reason;
  }

  /**
   * Drops the source's views and deletes its files. After a failure it can be done again.
   *
   * @param cleanUp drops what the source has outside storage. It runs once the owner has stopped,
   *     and while the state still shows what is ours
   */
  public void remove(Runnable cleanUp) throws InterruptedException {
    stopOwner(PauseReason.REMOVED);
    cleanUp.run();
    storage.pauseFlag().deleteSource();
  }

  /** Does as {@link #remove} for a config without Hive, unless Hive has views of the source. */
  public void removeWithoutHive(Runnable cleanUp) throws InterruptedException {
    if (storage
        .commits()
        .head()
        .state()
        .filter(state -> !state.views().equals(ViewState.NONE))
        .isPresent()) {
      throw ComblineException.user(
          "Cannot remove "
              + name
              + " without Hive, which has its views.\nPut `hive` back into the config until it is removed.");
    }
    remove(cleanUp);
  }

  private void stopOwner(PauseReason reason) throws InterruptedException {
    storage.pauseFlag().set(reason);
    Lease lease = storage.newLease();
    while (!lease.tryAcquire()) {
      scheduler.sleep(POLL);
    }
    lease.release();
  }
}
