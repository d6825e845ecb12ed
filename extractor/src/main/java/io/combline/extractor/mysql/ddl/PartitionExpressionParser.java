package io.combline.extractor.mysql.ddl;

import static io.combline.extractor.mysql.ddl.UnsupportedDdlException.require;

import io.combline.core.model.Column;
import io.combline.core.model.RowFilter.UndecidedException;
import io.combline.extractor.mysql.partition.CalendarTime;
import io.combline.extractor.mysql.partition.Operation;
import io.combline.extractor.mysql.partition.PartitionExpression;
import io.combline.extractor.mysql.partition.PartitionExpression.Call;
import io.combline.extractor.mysql.partition.PartitionExpression.ColumnValue;
import io.combline.extractor.mysql.partition.PartitionExpression.Literal;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.SqlType.Family;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a partitioning expression or a bound at a statement's cursor. It throws {@link
 * UnsupportedDdlException} for all that it does not know.
 */
final class PartitionExpressionParser {
  private static final Set<Family> OPERANDS =
      Set.of(Family.INTEGER, Family.YEAR, Family.DECIMAL, Family.DATE, Family.DATETIME);
  private static final Map<String, Operation> SYNONYMS =
      Map.of("DAY", Operation.DAYOFMONTH, "CEIL", Operation.CEILING, "%", Operation.MOD);
  private static final Literal ZERO = new Literal(BigDecimal.ZERO);

  private final LoggedStatement in;
  private final List<Column> columns;
  private final SessionZone zone;

  PartitionExpressionParser(LoggedStatement in, List<Column> columns, SessionZone zone) {
    this.in = in;
    this.columns = columns;
    this.zone = zone;
  }

  /** Reads an expression that has no column, and returns its value. */
  @Nullable Object constant() {
    PartitionExpression expression = sum();
    require(expression.columns().findAny().isEmpty());
    try {
      return expression.evaluate(id -> null);
    } catch (UndecidedException e) {
      throw UnsupportedDdlException.notUnderstood();
    }
  }

  PartitionExpression sum() {
    PartitionExpression left = product();
    while (in.peek().is("+", "-")) {
      Operation operation = in.next().is("+") ? Operation.ADD : Operation.SUBTRACT;
      left = new Call(operation, List.of(left, product()));
    }
    return left;
  }

  private PartitionExpression product() {
    PartitionExpression left = operand();
    while (in.peek().is("*", "%", "DIV", "MOD")) {
      Operation operation = in.take("*") ? Operation.MULTIPLY : operation(in.next());
      left = new Call(operation, List.of(left, operand()));
    }
    return left;
  }

  private PartitionExpression operand() {
    if (in.take("-")) {
      return new Call(Operation.SUBTRACT, List.of(ZERO, operand()));
    }
    if (in.take("(")) {
      return closed(sum());
    }
    if (in.take("NULL")) {
      return new Literal(null);
    }
    if (in.token(in.at() + 1).kind() == Token.Kind.STRING) {
      in.take("DATE", "TIMESTAMP", "_utf8", "_utf8mb3", "_utf8mb4", "_latin1");
    }
    Token token = in.peek();
    if (token.kind() == Token.Kind.STRING) {
      return new Literal(in.next().text());
    }
    if (token.kind() == Token.Kind.NUMBER) {
      require(token.text().matches("\\d+"));
      return new Literal(new BigDecimal(in.next().text()));
    }
    if (in.token(in.at() + 1).is("(")) {
      return call();
    }
    Column column = column();
    require(OPERANDS.contains(SqlType.of(column).family()));
    return new ColumnValue(column.id());
  }

  private PartitionExpression call() {
    Token name = in.next();
    in.expect("(");
    if (name.is("UNIX_TIMESTAMP")) {
      return closed(unixTimestamp());
    }
    Operation operation = operation(name.is("EXTRACT") ? in.next() : name);
    in.take("FROM");
    List<PartitionExpression> arguments = new ArrayList<>();
    do {
      arguments.add(sum());
    } while (in.take(","));
    if (operation == Operation.YEARWEEK && arguments.size() == 1) {
      arguments.add(ZERO);
    }
    require(arguments.size() == operation.arity());
    return closed(new Call(operation, arguments));
  }

  /** A TIMESTAMP column's value does not depend on a zone, but a literal is in the session's. */
  private PartitionExpression unixTimestamp() {
    if (in.peek().isName() && in.token(in.at() + 1).is(")")) {
      Column column = column();
      require(SqlType.of(column).family() == Family.TIMESTAMP);
      return new Call(Operation.UNIX_TIMESTAMP, List.of(new ColumnValue(column.id())));
    }
    return CalendarTime.parse(String.valueOf(constant()))
        .filter(time -> time.exists() && time.time().get(ChronoField.NANO_OF_SECOND) == 0)
        .map(CalendarTime::toLocal)
        .filter(SessionZone::fitsTimestamp)
        .flatMap(zone::toUtc)
        .map(utc -> new Literal(BigDecimal.valueOf(utc.toEpochSecond(ZoneOffset.UTC))))
        .orElseThrow(UnsupportedDdlException::notUnderstood);
  }

  Column column() {
    Token name = in.next();
    return columns.stream()
        .filter(column -> name.isName() && column.name().equalsIgnoreCase(name.text()))
        .findFirst()
        .orElseThrow(UnsupportedDdlException::notUnderstood);
  }

  private static Operation operation(Token name) {
    return Stream.concat(
            SYNONYMS.entrySet().stream()
                .filter(synonym -> name.is(synonym.getKey()))
                .map(Map.Entry::getValue),
            Stream.of(Operation.values()).filter(operation -> name.is(operation.name())))
        .findFirst()
        .orElseThrow(UnsupportedDdlException::notUnderstood);
  }

  private PartitionExpression closed(PartitionExpression inside) {
    in.expect(")");
    return inside;
  }
}
