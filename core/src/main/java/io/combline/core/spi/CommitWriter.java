package io.combline.core.spi;

import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import java.util.Map;

/**
 * Writes one owner's commits, which is the last step of a change's way into storage. Only one owner
 * can make the commit of a given number, which fences all others. If the outcome of a commit is
 * unknown, the caller tries the same commit again.
 */
public interface CommitWriter {
  /**
   * Finishes the commit that the last owner left half done, and returns the state to go on from.
   *
   * @param keepAlive is called now and then during a long upgrade, and may throw to end it
   */
  CommitLog.Head recover(Runnable keepAlive);

  /**
   * Commits the next state.
   *
   * @param files the staging files that it adds, by the segment that each goes into
   * @throws DeposedException if another owner has committed
   */
  void commit(SourceState state, Map<Folder, StagingFile> files);

  /**
   * Makes the next commit hold the whole state, so that it needs no earlier one. Any thread may
   * call it.
   */
  void requestCheckpoint();
}
