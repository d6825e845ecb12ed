package io.combline.engine.commit;

import io.combline.core.model.Retired;
import java.util.function.Predicate;

/** Something that reads committed states at its own pace: the views, or a target. */
public interface CommitReader {
  /**
   * What a reader may still read, which clean-up must therefore keep.
   *
   * @param oldestCommit the oldest commit whose manifest it may ask for
   * @param keeps whether it may read a folder that the newest state no longer lists
   */
  record Needs(long oldestCommit, Predicate<Retired> keeps) {
    public static final Needs NOTHING = new Needs(Long.MAX_VALUE, folder -> false);

    public Needs and(Needs other) {
      return new Needs(Math.min(oldestCommit, other.oldestCommit), keeps.or(other.keeps));
    }
  }

  /** Any thread may ask. */
  Needs needs();
}
