package io.combline.workflows;

import io.combline.core.ComblineException;
import io.combline.core.model.PauseReason;
import io.combline.hdfs.control.LeaseFile;
import io.combline.hdfs.control.PauseFile;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.hive.publish.HiveRemoval;
import io.combline.hive.session.HiveSettings;
import java.time.Duration;
import java.util.Optional;

/** Pauses, resumes and removes a source, whichever process follows it. */
public record Switch(String name, SourceFolder folder) {
  private static final Duration POLL = Duration.ofMillis(250);

  /** Returns once the owner has committed what it had read, and has stopped. */
  public void pause() throws InterruptedException {
    stopOwner(PauseReason.PAUSED);
  }

  /** Returns why it was not followed, if it was not. */
  public Optional<PauseReason> resume() {
    PauseFile file = new PauseFile(folder);
    Optional<PauseReason> reason = file.read();
    if (reason.equals(Optional.of(PauseReason.REMOVED))) {
      file.deleteSource();
    }
    file.clear();
    return reason;
  }

  /** Drops the source's views and deletes its files. After a failure it can be done again. */
  public void remove(Optional<HiveSettings> hive) throws InterruptedException {
    if (hive.isPresent()) {
      try (HiveRemoval removal = HiveRemoval.prepare(hive.get(), name, folder.location())) {
        stopOwner(PauseReason.REMOVED);
        removal.run();
      }
    } else if (new ManifestLog(folder)
        .head()
        .state()
        .filter(state -> !state.withoutHive())
        .isPresent()) {
      throw ComblineException.user(
          "Cannot remove "
              + name
              + " without Hive, which has its views.\nPut `hive` back into the config until it is removed.");
    } else {
      stopOwner(PauseReason.REMOVED);
    }
    new PauseFile(folder).deleteSource();
  }

  /** Throws unless owners may work. */
  void requireOn() {
    Optional<PauseReason> reason = new PauseFile(folder).read();
    if (reason.isPresent()) {
      throw ComblineException.check(reason.get().explain(name));
    }
  }

  private void stopOwner(PauseReason reason) throws InterruptedException {
    new PauseFile(folder).set(reason);
    LeaseFile owner = new LeaseFile(folder);
    while (!owner.tryAcquire()) {
      Thread.sleep(POLL.toMillis());
    }
    owner.release();
  }
}
