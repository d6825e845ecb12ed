package io.combline.extractor.mysql.follow;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.schema.ForeignKeys;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@link KeyConfirmations} knows of one table. */
final class UnconfirmedTable {
  /**
   * The attribute that carries this state across a restart. Its value has the ids of the columns
   * that cascades have relied on. If the catalog has answered, a hash of the answer and its offset
   * and file follow.
   */
  private static final String MARK = "unconfirmed";

  /** The hash of which server said what, and the end of the log at that time. */
  private record Answer(int hash, FileOffset at) {}

  private final Set<Integer> reliedOn = new TreeSet<>();

  /** The mark as the sink has it, or null if the sink's schema has none. */
  private @Nullable String storedMark;

  /** It is false while the schema itself shows what is lacking. */
  private boolean needsMark;

  private boolean refuted;
  private boolean lookedUp;
  private @Nullable TableSchema described;

  /** Before the first lookup, this is the answer that an earlier run got. */
  private @Nullable Answer answer;

  private @Nullable TableSchema assumed;

  /** Returns the state that a stored schema calls for, if it calls for one. */
  static Optional<UnconfirmedTable> of(TableSchema stored) {
    String mark = stored.attributes().get(MARK);
    if (mark == null
        && !CatalogComparison.lacksFacts(stored, CatalogComparison.cascadeColumns(stored))) {
      return Optional.empty();
    }
    UnconfirmedTable table = new UnconfirmedTable();
    table.storedMark = mark;
    table.needsMark = mark != null;
    String[] parts = (mark == null ? "" : mark).split(" ", 4);
    if (!parts[0].isEmpty()) {
      Stream.of(parts[0].split(",", -1)).map(Integer::valueOf).forEach(table.reliedOn::add);
    }
    if (parts.length > 1) {
      table.answer =
          new Answer(
              Integer.parseInt(parts[1]), new FileOffset(parts[3], Long.parseLong(parts[2])));
    }
    return Optional.of(table);
  }

  static TableSchema withoutMark(TableSchema table) {
    return table.attributes().containsKey(MARK) ? marked(table, null) : table;
  }

  private static TableSchema marked(TableSchema table, @Nullable String mark) {
    Map<String, String> attributes = new HashMap<>(table.attributes());
    attributes.compute(MARK, (name, old) -> mark);
    return table.withAttributes(attributes);
  }

  /** Returns the schema that the sink must be given, if the mark that it has is out of date. */
  Optional<TableSchema> takeMarked(TableSchema tracked) {
    needsMark |= answer != null;
    String ids = reliedOn.stream().map(String::valueOf).collect(Collectors.joining(","));
    String answered =
        answer == null
            ? ""
            : " " + answer.hash() + " " + answer.at().offset() + " " + answer.at().file();
    String mark = needsMark ? ids + answered : null;
    if (Objects.equals(mark, storedMark)) {
      return Optional.empty();
    }
    storedMark = mark;
    return Optional.of(marked(tracked, mark));
  }

  boolean needsMark() {
    return needsMark;
  }

  boolean needsLookup() {
    return !lookedUp;
  }

  /**
   * @param found null if the catalog does not show the table
   * @param at the end of the log after it was read
   */
  void lookedUp(TableSchema tracked, @Nullable TableSchema found, BinlogPosition at) {
    lookedUp = true;
    described = found;
    if (found == null) {
      answer = null;
    } else {
      // A run that stops at the end that it saw at its start may never reach its own answer's
      // offset.
      int hash = (at.server() + CatalogComparison.facts(found)).hashCode();
      answer = answer != null && answer.hash() == hash ? answer : new Answer(hash, at.fileOffset());
    }
    tracks(tracked);
  }

  /** Notes DDL, which the catalog may have been read before. */
  void lookUpAgain() {
    lookedUp = false;
    described = null;
    answer = null;
    assumed = null;
  }

  /** Notes DDL whose effect on the keys the catalog must confirm. */
  void keysChanged() {
    needsMark = true;
    lookUpAgain();
  }

  void tracks(TableSchema tracked) {
    TableSchema completed =
        described == null ? tracked : new CatalogComparison(tracked, described).assumed();
    assumed = completed.equals(tracked) ? null : completed;
  }

  Optional<TableSchema> assumed() {
    return Optional.ofNullable(assumed);
  }

  /** Returns the offset from which on the catalog's answer can be compared. */
  Optional<FileOffset> due() {
    return Optional.ofNullable(answer).map(Answer::at);
  }

  /** Returns the comparison, which is made only once for each answer of the catalog. */
  CatalogComparison takeComparison(TableSchema tracked) {
    answer = null;
    return new CatalogComparison(tracked, Objects.requireNonNull(described));
  }

  /** Returns whether the cascade relies on more than earlier ones did. */
  boolean cascaded(TableSchema tracked) {
    // A generated column may be left alone only on the catalog's word.
    boolean more = reliedOn.addAll(CatalogComparison.cascadeColumns(tracked));
    more |= reliedOn.addAll(CatalogComparison.cascadeColumns(assumed().orElse(tracked)));
    needsMark |= more;
    return more;
  }

  boolean isReliedOn() {
    return !reliedOn.isEmpty();
  }

  boolean isReliedOn(int columnId) {
    return reliedOn.contains(columnId);
  }

  /** Returns whether DDL may have changed a fact between a cascade and the catalog's answer. */
  boolean isRefuted() {
    return refuted;
  }

  /** Notes that the sink was given a schema without the mark. */
  void altered(TableSchema before, TableSchema after) {
    storedMark = null;
    refuted |=
        isReliedOn() && (changesAssumedEngine(before, after) || changesAssumedFacts(before, after));
    lookUpAgain();
  }

  /** A table whose statement named no engine is assumed to have one that keeps foreign keys. */
  private static boolean changesAssumedEngine(TableSchema before, TableSchema after) {
    return TableTraits.of(before).engine().isEmpty() && !TableTraits.of(after).engine().isEmpty();
  }

  /** The catalog's facts were found by the names of the table and its columns. */
  private boolean changesAssumedFacts(TableSchema before, TableSchema after) {
    Set<TableName> parents =
        before.foreignKeys().stream()
            .filter(ForeignKeys::isUnknown)
            .map(ForeignKey::parent)
            .collect(Collectors.toSet());
    return CatalogComparison.lacksFacts(before, reliedOn)
        && (!before.name().equals(after.name())
            || !keysTo(parents, before).equals(keysTo(parents, after))
            || reliedOn.stream()
                .filter(before::has)
                .anyMatch(
                    id ->
                        !after.has(id)
                            || !after
                                .column(id)
                                .name()
                                .equalsIgnoreCase(before.column(id).name())));
  }

  private static List<ForeignKey> keysTo(Set<TableName> parents, TableSchema table) {
    return table.cascadingKeys().stream().filter(key -> parents.contains(key.parent())).toList();
  }

  void columnsRedefined(TableSchema before, IntPredicate redefined) {
    refuted |=
        CatalogComparison.incomplete(before).stream()
            .anyMatch(id -> reliedOn.contains(id) && redefined.test(id));
    lookUpAgain();
  }

  void keysDoubted(TableSchema before) {
    refuted |= isReliedOn() && before.foreignKeys().stream().anyMatch(ForeignKeys::isUnknown);
    keysChanged();
  }
}
