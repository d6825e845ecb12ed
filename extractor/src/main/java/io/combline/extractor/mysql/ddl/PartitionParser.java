package io.combline.extractor.mysql.ddl;

import static io.combline.extractor.mysql.ddl.UnsupportedDdlException.require;

import io.combline.core.model.Column;
import io.combline.core.model.TypedValues;
import io.combline.extractor.mysql.partition.CalendarTime;
import io.combline.extractor.mysql.partition.Partition;
import io.combline.extractor.mysql.partition.PartitionExpression;
import io.combline.extractor.mysql.partition.PartitionExpression.ColumnValue;
import io.combline.extractor.mysql.partition.PartitionScheme;
import io.combline.extractor.mysql.partition.PartitionScheme.Method;
import io.combline.extractor.mysql.partition.PartitionValues;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constant;
import io.combline.extractor.mysql.schema.SqlType;
import java.math.BigDecimal;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads RANGE and LIST partitions. A result is empty if any part of it is not certain. */
final class PartitionParser {
  private final LoggedStatement in;
  private final List<Column> columns;
  private final PartitionExpressionParser expressions;

  PartitionParser(LoggedStatement in, List<Column> columns, SessionZone zone) {
    this.in = in;
    this.columns = columns;
    this.expressions = new PartitionExpressionParser(in, columns, zone);
  }

  /** Reads what follows PARTITION BY. */
  Optional<PartitionScheme> partitioning() {
    return attempt(
            () -> {
              PartitionScheme empty = header();
              while (in.hasMore() && !atDefinitions()) {
                in.next();
              }
              return empty.plus(readDefinitions(empty));
            })
        .filter(PartitionParser::hasDistinctNames);
  }

  /** Reads the partitions in parentheses that ADD or REORGANIZE gives a table. */
  Optional<List<Partition>> definitions(PartitionScheme of) {
    return attempt(() -> readDefinitions(of));
  }

  static boolean hasDistinctNames(PartitionScheme partitioning) {
    return partitioning.partitions().stream()
            .map(partition -> partition.name().toLowerCase(Locale.ROOT))
            .distinct()
            .count()
        == partitioning.partitions().size();
  }

  private static <T> Optional<T> attempt(Supplier<T> reader) {
    try {
      return Optional.of(reader.get());
    } catch (UnsupportedDdlException e) {
      return Optional.empty();
    }
  }

  private PartitionScheme header() {
    String kind = in.peek().keyword();
    in.expect("RANGE", "LIST");
    Method method = Method.valueOf(in.take("COLUMNS", "FIELDS") ? kind + "_COLUMNS" : kind);
    List<PartitionExpression> keys = new ArrayList<>();
    in.expect("(");
    do {
      keys.add(
          method.takesColumns() ? new ColumnValue(expressions.column().id()) : expressions.sum());
    } while (in.take(","));
    in.expect(")");
    return new PartitionScheme(method, keys, List.of());
  }

  /** MariaDB lets a definition leave out the word PARTITION. */
  private boolean atDefinitions() {
    return in.peek().is("(")
        && (in.token(in.at() + 1).is("PARTITION") || in.token(in.at() + 2).is("VALUES", "DEFAULT"));
  }

  private List<Partition> readDefinitions(PartitionScheme of) {
    List<Partition> partitions = new ArrayList<>();
    in.expect("(");
    do {
      in.take("PARTITION");
      require(in.peek().isName());
      partitions.add(new Partition(in.next().text(), tuples(of)));
      in.item();
    } while (in.take(","));
    in.expect(")");
    return partitions;
  }

  private List<List<@Nullable Object>> tuples(PartitionScheme of) {
    List<List<@Nullable Object>> tuples = new ArrayList<>();
    if (!of.method().isRange() && in.take("DEFAULT")) {
      return tuples;
    }
    in.expect("VALUES");
    if (of.method().isRange()) {
      in.expect("LESS");
      in.expect("THAN");
      tuples.add(tuple(of, !in.peek().is("MAXVALUE")));
      return tuples;
    }
    in.expect("IN");
    in.expect("(");
    do {
      tuples.add(tuple(of, of.expressions().size() > 1));
    } while (in.take(","));
    in.expect(")");
    return tuples;
  }

  private List<@Nullable Object> tuple(PartitionScheme of, boolean inParentheses) {
    List<@Nullable Object> values = new ArrayList<>();
    require(!inParentheses || in.take("("));
    for (PartitionExpression key : of.expressions()) {
      require(values.isEmpty() || in.take(","));
      if (of.method().isRange() && in.take("MAXVALUE")) {
        values.add(PartitionValues.Limit.MAXVALUE);
      } else if (in.take("NULL")) {
        values.add(null);
      } else {
        values.add(of.method().takesColumns() ? valueOf(columnOf(key)) : integer());
      }
    }
    require(!inParentheses || in.take(")"));
    return values;
  }

  private Column columnOf(PartitionExpression key) {
    int id = key.columns().findFirst().orElseThrow();
    return columns.stream().filter(column -> column.id() == id).findFirst().orElseThrow();
  }

  private Object integer() {
    if (expressions.constant() instanceof BigDecimal number) {
      return number;
    }
    throw UnsupportedDdlException.notUnderstood();
  }

  private Object valueOf(Column column) {
    SqlType type = SqlType.of(column);
    return switch (type.family()) {
      case INTEGER -> integer();
      case DATE, DATETIME ->
          CalendarTime.parse(String.valueOf(expressions.constant()))
              .filter(time -> holds(type, time.time()))
              .orElseThrow(UnsupportedDdlException::notUnderstood);
      case TEXT, BYTES -> string(column, type);
      default -> throw UnsupportedDdlException.notUnderstood();
    };
  }

  /** Returns whether the server has a time as it was written, without rounding it. */
  private static boolean holds(SqlType type, LocalTime time) {
    return type.family() == SqlType.Family.DATE
        ? time.equals(LocalTime.MIDNIGHT)
        : time.get(ChronoField.NANO_OF_SECOND) % (int) Math.pow(10, 9.0 - type.fractionDigits())
            == 0;
  }

  /**
   * A backslash is refused, since the stored clause is read again under any SQL mode. So is a
   * question mark, which the catalog may print for another character.
   */
  private Object string(Column column, SqlType type) {
    List<Token> literal = in.item();
    require(!literal.isEmpty() && !literal.get(0).is("("));
    ParsedType declared = new ParsedType(type, ColumnTraits.of(column).charset());
    return Defaults.of(literal, declared, in.settings())
        .map(Constant::text)
        .filter(text -> text.indexOf('\\') < 0 && text.indexOf('?') < 0)
        .map(text -> TypedValues.parse(column.type(), text))
        .orElseThrow(UnsupportedDdlException::notUnderstood);
  }
}
