package io.combline.workflows;

import io.combline.core.ComblineException;
import io.combline.hdfs.CommitLog;
import io.combline.hdfs.OwnerFile;
import io.combline.hdfs.PauseFile;
import io.combline.hdfs.SourceFolder;
import io.combline.hive.HiveRemoval;
import io.combline.hive.session.HiveSettings;
import java.time.Duration;
import java.util.Optional;

/** Pauses, resumes and removes a source, whichever process follows it. */
public record Switch(String name, SourceFolder folder) {
  private static final Duration POLL = Duration.ofMillis(250);

  /** Returns once the owner has committed what it had read, and has stopped. */
  public void pause() throws InterruptedException {
    stopOwner(PauseFile.Reason.PAUSED);
  }

  /** Returns why it was not followed, if it was not. */
  public Optional<PauseFile.Reason> resume() {
    PauseFile file = new PauseFile(folder);
    Optional<PauseFile.Reason> reason = file.read();
    if (reason.equals(Optional.of(PauseFile.Reason.REMOVED))) {
      file.deleteAllElse();
    }
    file.delete();
    return reason;
  }

  /** Drops the source's views and deletes its files. After a failure it can be done again. */
  public void remove(Optional<HiveSettings> hive) throws InterruptedException {
    if (hive.isPresent()) {
      try (HiveRemoval removal = HiveRemoval.prepare(hive.get(), name, folder.location())) {
        stopOwner(PauseFile.Reason.REMOVED);
        removal.run();
      }
    } else if (new CommitLog(folder)
        .head()
        .state()
        .filter(state -> !state.withoutHive())
        .isPresent()) {
      throw ComblineException.user(
          "Cannot remove "
              + name
              + " without Hive, which has its views.\nPut `hive` back into the config until it is removed.");
    } else {
      stopOwner(PauseFile.Reason.REMOVED);
    }
    new PauseFile(folder).deleteAllElse();
  }

  /** Throws unless owners may work. */
  void requireOn() {
    Optional<PauseFile.Reason> reason = new PauseFile(folder).read();
    if (reason.isPresent()) {
      throw ComblineException.check(explain(name, reason.get()));
    }
  }

  public static String explain(String source, PauseFile.Reason reason) {
    return reason == PauseFile.Reason.PAUSED
        ? "%s is paused. `combline resume %s` goes on with it.".formatted(source, source)
        : "%s was removed. Take it out of the config, or copy it anew after `combline resume %s`."
            .formatted(source, source);
  }

  private void stopOwner(PauseFile.Reason reason) throws InterruptedException {
    new PauseFile(folder).write(reason);
    OwnerFile owner = new OwnerFile(folder);
    while (!owner.tryClaim()) {
      Thread.sleep(POLL.toMillis());
    }
    owner.release();
  }
}
