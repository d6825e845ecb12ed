package io.combline.core.spi;

import io.combline.core.model.FaultReport;
import io.combline.core.model.Folder;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.TableFileSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The tables' folders as they are in storage, whatever the commits say of them. */
public interface TableFiles {
  /** The lines that one finished commit staged. */
  interface StagedLines {
    /** Gives the sink one table version's lines. Returns false if they are gone or damaged. */
    boolean read(long tableId, SchemaVersion version, RowSink sink);
  }

  /**
   * @param afterRow may count the rows, and throw to give up
   */
  PartWriter newPart(Folder part, SchemaVersion version, Runnable afterRow);

  List<Folder> parts();

  List<Folder> versions();

  /** The result is empty if the commit is no longer kept. */
  Optional<StagedLines> stagedBy(long commit);

  /** Finds the files of a state that are lost, cut or unknown, from the folders' listings alone. */
  List<FaultReport> compareListings(SourceState state);

  /**
   * Reads every byte of a file set.
   *
   * @throws DamagedFileException at the first file that is not as it was committed
   */
  void requireIntact(long tableId, TableFileSet fileSet);

  /**
   * Deletes a folder, but leaves a tombstone in some parts and segments. That is a file which makes
   * a query of its folder fail, where a missing folder would be read as an empty one.
   */
  void delete(Folder folder, Predicate<Folder> needsTombstone);

  boolean hasTombstone(Folder partOrSegment);

  /** The parts and segments that have a tombstone. */
  List<Folder> tombstones();

  /** Deletes all folders of a table that has left the state, and whose id is never used again. */
  void deleteTable(long tableId);
}
