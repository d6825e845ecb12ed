package io.combline.core.model;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is known about one table. It has a live view if it has both a published name and
 * served files.
 *
 * @param publishedName the names of its view and columns; null for a shadow table
 * @param served the files that readers get; null until the first copy is done
 * @param staleness why the served files do not follow the log; null while they do
 * @param frozenAtMillis if the served files do not follow the log, they have every transaction
 *     before this time; zero if that is unknown
 * @param lastVersion the highest version number given so far
 * @param formerNames null unless a rule for private columns has applied to it
 * @param recopies null until it is first copied again
 */
public record Table(
    long id,
    TableName name,
    @Nullable PublishedName publishedName,
    @Nullable TableFileSet served,
    @Nullable Copy copy,
    @Nullable Staleness staleness,
    long frozenAtMillis,
    int lastVersion,
    @Nullable FormerNames formerNames,
    @Nullable Recopies recopies) {
  /** Whether a table's view follows the source. */
  public enum State {
    COPYING,
    CURRENT,
    /** The log lacks its changes, so it shows its last snapshot until the next is taken. */
    SNAPSHOT,
    STALE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Returns a table of which only the name is known. */
  public static Table unknown(long id, TableName name) {
    return new Table(id, name, null, null, null, null, 0, 0, null, null);
  }

  /** Returns its name for a message. */
  public String label() {
    return id == SourceState.TRANSACTIONS ? "the transactions" : name.toString();
  }

  /** Describes its {@link #staleness} to the user; null if it has none. */
  public @Nullable String reason() {
    return staleness == null ? null : staleness.describe();
  }

  /** Whether it is stale, and too large to be copied again unasked. */
  public boolean awaitsRecopyRequest() {
    return staleness != null && staleness.recopy() == Staleness.Recopy.ON_REQUEST;
  }

  public State state() {
    if (current()) {
      return unlogged().isPresent() ? State.SNAPSHOT : State.CURRENT;
    }
    return copy != null || staleness == null ? State.COPYING : State.STALE;
  }

  /**
   * Returns the time before which the served files have every transaction, given that time for the
   * source as a whole.
   */
  public long completeThroughMillis(long sourceMillis) {
    return state() == State.CURRENT ? sourceMillis : frozenAtMillis;
  }

  /** Returns why its view does not follow the log, if it does not. */
  public Optional<String> explanation() {
    return Optional.ofNullable(reason()).or(this::unlogged);
  }

  /** Returns why the table is kept by snapshots, if it is. */
  public Optional<String> unlogged() {
    return served == null ? Optional.empty() : served.schema().unlogged();
  }

  /** Whether the served files follow the log, or are a snapshot that is renewed as planned. */
  public boolean current() {
    return served != null && staleness == null;
  }

  /** Returns the served files of a table that is known to have some. */
  public TableFileSet requireServed() {
    return Objects.requireNonNull(served);
  }

  /** Whether it has staged lines or old versions to merge. */
  public boolean hasUnmergedFiles() {
    return served != null && (!served.segments().isEmpty() || served.versions().size() > 1);
  }

  public List<TableFileSet> fileSets() {
    return Stream.concat(Stream.ofNullable(served), Stream.ofNullable(copy).map(Copy::fileSet))
        .toList();
  }

  /** Returns the file set into which the log's changes are staged, if there is one. */
  public Optional<TableFileSet> following() {
    if (copy != null) {
      return Optional.of(copy.fileSet()).filter(fileSet -> copy.reason() == null);
    }
    return Optional.ofNullable(served).filter(fileSet -> staleness == null);
  }

  /** Replaces the served file set or the copy's, whichever has the same origin. */
  public Table withFileSet(TableFileSet changed) {
    return copy != null && copy.fileSet().origin() == changed.origin()
        ? withCopy(copy.withFileSet(changed))
        : withServed(changed);
  }

  public Table withName(TableName changed) {
    return new Table(
        id,
        changed,
        publishedName,
        served,
        copy,
        staleness,
        frozenAtMillis,
        lastVersion,
        formerNames,
        recopies);
  }

  public Table withPublishedName(@Nullable PublishedName changed) {
    return new Table(
        id,
        name,
        changed,
        served,
        copy,
        staleness,
        frozenAtMillis,
        lastVersion,
        formerNames,
        recopies);
  }

  public Table withServed(TableFileSet changed) {
    int last = Math.max(lastVersion, changed.newest().number());
    return new Table(
        id,
        name,
        publishedName,
        changed,
        copy,
        staleness,
        frozenAtMillis,
        last,
        formerNames,
        recopies);
  }

  public Table withCopy(@Nullable Copy changed) {
    int last =
        changed == null ? lastVersion : Math.max(lastVersion, changed.fileSet().newest().number());
    return new Table(
        id,
        name,
        publishedName,
        served,
        changed,
        staleness,
        frozenAtMillis,
        last,
        formerNames,
        recopies);
  }

  /** With a cause, the table is stale until Combline copies it again; with null, it is not. */
  public Table withReason(@Nullable String cause) {
    return withStaleness(cause == null ? null : new Staleness(cause, Staleness.Recopy.AUTOMATIC));
  }

  public Table withStaleness(@Nullable Staleness changed) {
    return new Table(
        id,
        name,
        publishedName,
        served,
        copy,
        changed,
        frozenAtMillis,
        lastVersion,
        formerNames,
        recopies);
  }

  public Table frozenAt(long millis) {
    return new Table(
        id,
        name,
        publishedName,
        served,
        copy,
        staleness,
        millis,
        lastVersion,
        formerNames,
        recopies);
  }

  public Table withLastVersion(int changed) {
    return new Table(
        id,
        name,
        publishedName,
        served,
        copy,
        staleness,
        frozenAtMillis,
        changed,
        formerNames,
        recopies);
  }

  public Table withFormerNames(@Nullable FormerNames changed) {
    return new Table(
        id,
        name,
        publishedName,
        served,
        copy,
        staleness,
        frozenAtMillis,
        lastVersion,
        changed,
        recopies);
  }

  public Table withRecopies(Recopies changed) {
    return new Table(
        id,
        name,
        publishedName,
        served,
        copy,
        staleness,
        frozenAtMillis,
        lastVersion,
        formerNames,
        changed);
  }
}
