package io.combline.core.spi;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import java.util.List;
import java.util.Map;

/**
 * One source's views in Hive, where its committed state is published. Every failure is a {@link
 * ComblineException}.
 */
public interface Views extends AutoCloseable {
  /**
   * Makes readers see this state, all tables in one step, and returns once they do. States come in
   * order, from one thread, but some may be left out, and one that failed may come again.
   */
  void publish(SourceState state);

  /** Publishes a state after comparing what Hive really has with what it should have. */
  void reconcile(SourceState state);

  /**
   * Whether a {@link #reconcile} would find nothing to do. It only reads, and may run beside a
   * publish, which may cause a false alarm.
   */
  boolean looksIntact();

  /**
   * Whether the cut is the one that was last published, and nothing was refused. This is the part
   * of {@link #looksIntact} that costs one statement.
   */
  boolean cutLooksIntact();

  /**
   * Tells readers each table's state, and the time that the published state is complete through.
   */
  void announce(SourceState published, long completeThroughMillis);

  /**
   * Returns, by table id, why the last {@link #publish} or {@link #reconcile} had to leave a table
   * out. That table's view fails or is missing, and the next reconcile tries it again. The other
   * tables are published.
   */
  default Map<Long, String> refusals() {
    return Map.of();
  }

  /**
   * Removes from Hive the partitions and tables of folders that no reader uses, and returns the
   * folders that may now be deleted. It leaves out a table's folders if Hive refuses to drop them.
   * It may run beside a publish, and may fail.
   */
  List<Folder> drop(List<Folder> folders);

  @Override
  void close();
}
