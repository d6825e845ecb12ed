package io.combline.core;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything known about one table. It has a live view if it has both an alias and served content.
 *
 * @param alias null for a shadow table
 * @param served what readers get; null until the first copy is done
 * @param reason why the served content does not follow the log; null while it does
 * @param frozenAtMillis content that does not follow the log has every transaction before this
 *     time; zero if unknown
 * @param lastVersion the highest version number given so far
 * @param lineage null unless a rule for private columns has applied to it
 */
public record Table(
    long id,
    TableName name,
    @Nullable Alias alias,
    @Nullable Content served,
    @Nullable Copy copy,
    @Nullable String reason,
    long frozenAtMillis,
    int lastVersion,
    @Nullable Lineage lineage) {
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

  /** A table that has nothing yet. */
  public static Table unknown(long id, TableName name) {
    return new Table(id, name, null, null, null, null, 0, 0, null);
  }

  /** Its name in a message. */
  public String label() {
    return id == SourceState.TRANSACTIONS ? "the transactions" : name.toString();
  }

  public State state() {
    if (current()) {
      return unlogged().isPresent() ? State.SNAPSHOT : State.CURRENT;
    }
    return copy != null || reason == null ? State.COPYING : State.STALE;
  }

  /** The time before which the served content has every transaction, given the source's. */
  public long completeThroughMillis(long sourceMillis) {
    return state() == State.CURRENT ? sourceMillis : frozenAtMillis;
  }

  /** Why its view does not follow the log, if it does not. */
  public Optional<String> explanation() {
    return Optional.ofNullable(reason).or(this::unlogged);
  }

  /** Why the served content is kept by snapshots, if it is. */
  public Optional<String> unlogged() {
    return served == null ? Optional.empty() : served.schema().unlogged();
  }

  /** Whether the served content follows the log, or is a snapshot that is renewed as planned. */
  public boolean current() {
    return served != null && reason == null;
  }

  public List<Content> contents() {
    return Stream.concat(Stream.ofNullable(served), Stream.ofNullable(copy).map(Copy::content))
        .toList();
  }

  /** The content that takes the table's changes, if any does. */
  public Optional<Content> following() {
    if (copy != null) {
      return Optional.of(copy.content()).filter(content -> copy.reason() == null);
    }
    return Optional.ofNullable(served).filter(content -> reason == null);
  }

  /** Replaces the served content or the copy's, whichever has the same origin. */
  public Table withContent(Content changed) {
    return copy != null && copy.content().origin() == changed.origin()
        ? withCopy(copy.withContent(changed))
        : withServed(changed);
  }

  public Table withName(TableName changed) {
    return new Table(
        id, changed, alias, served, copy, reason, frozenAtMillis, lastVersion, lineage);
  }

  public Table withAlias(@Nullable Alias changed) {
    return new Table(id, name, changed, served, copy, reason, frozenAtMillis, lastVersion, lineage);
  }

  public Table withServed(Content changed) {
    int last = Math.max(lastVersion, changed.newest().number());
    return new Table(id, name, alias, changed, copy, reason, frozenAtMillis, last, lineage);
  }

  public Table withCopy(@Nullable Copy changed) {
    int last =
        changed == null ? lastVersion : Math.max(lastVersion, changed.content().newest().number());
    return new Table(id, name, alias, served, changed, reason, frozenAtMillis, last, lineage);
  }

  public Table withReason(@Nullable String changed) {
    return new Table(id, name, alias, served, copy, changed, frozenAtMillis, lastVersion, lineage);
  }

  public Table frozenAt(long millis) {
    return new Table(id, name, alias, served, copy, reason, millis, lastVersion, lineage);
  }

  public Table withLastVersion(int changed) {
    return new Table(id, name, alias, served, copy, reason, frozenAtMillis, changed, lineage);
  }

  public Table withLineage(@Nullable Lineage changed) {
    return new Table(id, name, alias, served, copy, reason, frozenAtMillis, lastVersion, changed);
  }
}
