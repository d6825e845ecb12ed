package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.ZoneConverter;
import io.combline.extractor.mysql.partition.PartitionScheme;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.StoredPartitioning;
import io.combline.extractor.mysql.schema.TableDraft;
import java.util.List;
import java.util.Optional;

/** Keeps a table's stored PARTITION BY clause in line with one statement. */
final class PartitionClauses {
  private final LoggedStatement statement;
  private final SessionZone zone;

  PartitionClauses(LoggedStatement statement, ZoneConverter zones) {
    this.statement = statement;
    this.zone = new SessionZone(statement.settings(), zones);
  }

  PartitionParser parser(LoggedStatement in, List<Column> columns) {
    return new PartitionParser(in, columns, zone);
  }

  /** Returns a table's partitioning, if it has one that is known and understood. */
  Optional<PartitionScheme> stored(TableSchema table) {
    String clause = StoredPartitioning.of(table).clause();
    // What a backslash means depends on the SQL mode of whoever reads it.
    if (clause.isEmpty() || clause.contains("\\")) {
      return Optional.empty();
    }
    ParserSettings settings = statement.settings().forStoredText();
    return parser(statement.with(Tokenizer.split(clause, settings), settings), table.columns())
        .partitioning();
  }

  /** Gives a new table the partitioning that the statement declares. */
  void define(TableDraft draft) {
    store(
        draft, after("PARTITION", "BY").flatMap(in -> parser(in, draft.columns()).partitioning()));
  }

  /** Handles an ALTER of columns, which may also replace or remove the partitioning. */
  void alter(TableSchema before, TableDraft draft) {
    if (after("PARTITION", "BY").or(() -> after("REMOVE", "PARTITIONING")).isPresent()) {
      define(draft);
    } else if (!draft.columns().equals(before.columns())) {
      store(
          draft,
          stored(before)
              .filter(
                  old -> old.columns().stream().allMatch(id -> stays(before.column(id), draft))));
    }
  }

  static void store(TableDraft draft, Optional<PartitionScheme> partitioning) {
    String clause = partitioning.map(known -> known.sql(draft.columns())).orElse("");
    draft.partitioning(draft.partitioning().withClause(clause));
  }

  /** Returns whether a column's values and bounds compare as they did, under whatever name. */
  private static boolean stays(Column old, TableDraft draft) {
    SqlType type = SqlType.of(old);
    String collation = ColumnTraits.of(old).collation();
    boolean mayReorder = draft.isRedefined(old.id()) && type.hasCharset() && collation.isEmpty();
    return !mayReorder
        && draft.columns().stream()
            .anyMatch(
                column ->
                    column.id() == old.id()
                        && SqlType.of(column).family() == type.family()
                        && ColumnTraits.of(column).collation().equals(collation));
  }

  /** Returns what follows two words, if the statement has them outside all parentheses. */
  private Optional<LoggedStatement> after(String first, String second) {
    List<Token> tokens = statement.tokens();
    int depth = 0;
    for (int i = 0; i < tokens.size(); i++) {
      depth += tokens.get(i).is("(") ? 1 : tokens.get(i).is(")") ? -1 : 0;
      if (depth == 0 && tokens.get(i).is(first) && statement.token(i + 1).is(second)) {
        return Optional.of(
            statement.with(tokens.subList(i + 2, tokens.size()), statement.settings()));
      }
    }
    return Optional.empty();
  }
}
