package io.combline.extractor.mysql.ddl;

import io.combline.core.model.RowFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.follow.ZoneConverter;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.partition.Partition;
import io.combline.extractor.mysql.partition.PartitionRows;
import io.combline.extractor.mysql.partition.PartitionScheme;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.TableDraft;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Applies one ALTER TABLE that operates on partitions. No other clause may stand beside such an
 * operation, and the server logs none of the rows that it adds or removes.
 */
final class PartitionDdl {
  private static final String EMPTIED = "a partition of it was dropped, emptied or rebuilt";
  private static final String UNKNOWN_ROWS = EMPTIED + ", and which rows it had is not certain";
  private static final String REPLACED = "a partition of it was exchanged, attached or repaired";

  private final FollowedTables tables;
  private final MisplacedRows misplaced;
  private final PartitionClauses clauses;
  private final TableName name;
  private final LoggedStatement in;
  private final Optional<PartitionScheme> known;

  /** Whether each row is in the partition that its values belong in. */
  private final boolean placed;

  /**
   * @param in the statement from the operation's first word on
   */
  PartitionDdl(
      FollowedTables tables,
      ZoneConverter zones,
      MisplacedRows misplaced,
      TableName name,
      LoggedStatement in) {
    this.tables = tables;
    this.misplaced = misplaced;
    this.clauses = new PartitionClauses(in, zones);
    this.name = name;
    this.in = in;
    this.known = tables.schema(name).filter(unused -> !doubtful()).flatMap(clauses::stored);
    this.placed = known.filter(partitions -> misplaced.anyIn(name, partitions)).isEmpty();
  }

  private boolean doubtful() {
    return in.settings().query().doubtful();
  }

  void apply() {
    String verb = in.next().keyword();
    boolean ofTable = in.next().is("TABLE");
    boolean conditional = in.takeIfExists();
    switch (verb) {
      case "DROP" -> drop(names(), conditional);
      case "TRUNCATE" -> truncate();
      case "CONVERT" -> {
        if (ofTable) {
          in.seek("PARTITION");
          takeIn();
        } else {
          drop(List.of(in.next().text()), false);
        }
      }
      case "EXCHANGE" -> takeIn();
      case "ADD" -> add(conditional);
      case "REORGANIZE" -> reorganize();
      case "REPAIR" -> tables.lost(name, REPLACED);
      case "REBUILD", "OPTIMIZE" -> {
        // A rebuild drops the rows that belong in no partition.
        if (!placed) {
          tables.lost(name, UNKNOWN_ROWS);
        }
      }
      default -> {}
    }
  }

  private List<String> names() {
    List<String> names = new ArrayList<>();
    do {
      names.add(in.next().text());
    } while (in.take(","));
    return names;
  }

  private void drop(List<String> listed, boolean ifExists) {
    List<String> names =
        known
            .filter(partitions -> ifExists && areAscii(listed, partitions))
            .map(partitions -> listed.stream().filter(partitions::has).toList())
            .orElse(listed);
    if (!names.isEmpty()) {
      empty(names, true);
    }
  }

  /** The server may take a name with an accent for one without. */
  private static boolean areAscii(List<String> names, PartitionScheme partitioning) {
    return Stream.concat(names.stream(), partitioning.partitions().stream().map(Partition::name))
        .allMatch(Constants::isAscii);
  }

  private void truncate() {
    if (doubtful() || !in.take("ALL")) {
      empty(names(), false);
      return;
    }
    misplaced.emptied(name);
    if (tables.schema(name).isPresent()) {
      update(known);
      tables.sink().truncated(name);
    }
  }

  /** The name of a subpartition is not among the known ones, so it costs a re-copy. */
  private void empty(List<String> names, boolean drops) {
    if (!doubtful()) {
      misplaced.emptied(name, names);
    }
    if (known
        .flatMap(PartitionScheme::defaultPartition)
        .filter(one -> one.isAmong(names))
        .isPresent()) {
      misplaced.emptied(name, List.of(MisplacedRows.IN_DEFAULT));
    }
    PartitionScheme before = known.orElse(null);
    if (before == null || !placed || !names.stream().allMatch(before::has)) {
      tables.lost(name, UNKNOWN_ROWS);
      return;
    }
    update(Optional.of(drops ? before.replacing(names, List.of()) : before));
    delete(rows(before).in(names));
  }

  /** Handles a table's rows becoming those of the partition whose name comes next. */
  private void takeIn() {
    String partition = in.next().text();
    if (in.contains("WITHOUT")) {
      if (known.filter(partitions -> partitions.has(partition)).isPresent()) {
        misplaced.suspect(name, partition);
      } else {
        misplaced.suspectUnknown(name, partition);
      }
    }
    tables.lost(name, REPLACED);
  }

  private void add(boolean ifNotExists) {
    PartitionScheme before = known.orElse(null);
    List<Partition> added = definitions().orElse(null);
    if (before == null || added == null) {
      suspectDefault();
      update(Optional.empty());
    } else if (!ifNotExists || added.stream().noneMatch(one -> before.has(one.name()))) {
      redefine(before, before.plus(added), List.of());
    }
  }

  private void reorganize() {
    List<String> names = names();
    in.take("INTO");
    PartitionScheme before = known.filter(old -> names.stream().allMatch(old::has)).orElse(null);
    List<Partition> replacements = definitions().orElse(null);
    if (before != null && replacements != null && placed) {
      redefine(before, before.replacing(names, replacements), names);
      return;
    }
    suspectDefault();
    if (in.contains("IN") || in.contains("DEFAULT") || !placed) {
      tables.lost(name, UNKNOWN_ROWS);
    }
    update(Optional.empty());
  }

  /** Assumes the worst of a statement on lists whose effect is not known. */
  private void suspectDefault() {
    if (in.settings().mariaDb()
        && in.contains("IN")
        && known.filter(old -> old.defaultPartition().isEmpty()).isEmpty()) {
      misplaced.suspect(name, MisplacedRows.IN_DEFAULT);
      for (int i = 0; i < in.tokens().size() && in.contains("DEFAULT"); i++) {
        if (in.token(i).is("VALUES")) {
          misplaced.suspect(name, in.token(i - 1).text());
        }
      }
    }
  }

  /**
   * The server refuses to narrow ranges, but drops the rows that no new list has.
   *
   * @param names the partitions whose rows the server has placed anew
   */
  private void redefine(PartitionScheme before, PartitionScheme after, List<String> names) {
    update(Optional.of(after));
    if (before.method().isRange()) {
      return;
    }
    boolean losesValues = !Set.copyOf(after.tuples()).containsAll(before.tuples());
    if (before.defaultPartition().isPresent()) {
      checkDefault(before, after, names);
    } else if (losesValues && after.defaultPartition().isPresent()) {
      loseIfAny(rows(before).unlistedIn(after));
    } else if (losesValues) {
      delete(rows(before).unlistedIn(after));
    }
  }

  /**
   * MariaDB misplaces rows in two ways. It leaves those of newly listed values in the DEFAULT
   * partition. And it puts unlisted rows in whichever partition now has the DEFAULT one's former
   * number.
   */
  private void checkDefault(PartitionScheme before, PartitionScheme after, List<String> names) {
    Partition old = before.defaultPartition().orElseThrow();
    Optional<Partition> successor =
        after.partitions().stream().skip(before.partitions().indexOf(old)).findFirst();
    boolean rebuilt = old.isAmong(names);
    if (rebuilt
        ? successor.filter(Partition::isDefault).isPresent()
        : Set.copyOf(before.tuples()).equals(Set.copyOf(after.tuples()))) {
      return;
    }
    misplaced.suspectIfCopied(name, MisplacedRows.IN_DEFAULT);
    if (!names.isEmpty()) {
      successor.ifPresent(one -> misplaced.suspectIfCopied(name, one.name()));
    }
    loseIfAny(rebuilt ? rows(before).unlistedIn(after) : rows(before).relistedIn(after));
  }

  private void loseIfAny(RowFilter rows) {
    ValueChecks.loseIfAny(
        tables.sink(), name, rows, "its DEFAULT partition may have gained or lost rows");
  }

  private Optional<List<Partition>> definitions() {
    return known.flatMap(old -> clauses.parser(in, table().columns()).definitions(old));
  }

  private TableSchema table() {
    return tables.schema(name).orElseThrow();
  }

  private PartitionRows rows(PartitionScheme partitioning) {
    return new PartitionRows(partitioning, table());
  }

  private void delete(RowFilter rows) {
    tables.sink().deleteWhere(name, rows, EMPTIED);
  }

  /** Stores the new partitioning if the table is still followed. Empty stands for unknown. */
  private void update(Optional<PartitionScheme> partitioning) {
    if (tables.schema(name).isPresent()) {
      TableDraft draft = new TableDraft(table());
      PartitionClauses.store(draft, partitioning.filter(PartitionParser::hasDistinctNames));
      TableSchema after = misplaced.notedIn(draft.build());
      if (!after.equals(table())) {
        tables.altered(name, after);
      }
    }
  }
}
