package io.combline.extractor.mysql.follow;

import io.combline.core.model.RowFilter.UndecidedException;
import io.combline.extractor.mysql.partition.Operation;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A virtual column's expression, or a part of it, as {@link FormulaParser} has read it. Its value
 * is a whole number as a BigDecimal, a String, or null.
 *
 * @param operand the id of a column, the value of a constant, or the {@link Operation} of a sum
 */
public record Formula(
    ResultType type, Kind kind, @Nullable Object operand, List<Formula> arguments) {
  /** The type that the server gives to a result. Only whether it is NULL is known of an OTHER. */
  enum ResultType {
    NUMBER,
    UNSIGNED,
    TEXT,
    OTHER
  }

  enum Kind {
    COLUMN,
    CONSTANT,
    IS_NULL,
    IF,
    COALESCE,
    AND,
    OR,
    EQUAL,
    LESS,
    CONCAT,
    ARITHMETIC
  }

  Stream<Integer> columns() {
    return kind == Kind.COLUMN
        ? Stream.ofNullable((Integer) operand)
        : arguments.stream().flatMap(Formula::columns);
  }

  @Nullable Object evaluate(IntFunction<@Nullable Object> row) {
    return switch (kind) {
      case CONSTANT -> operand;
      case COLUMN -> read(row);
      case IS_NULL -> truth(arguments.get(0).evaluate(row) == null);
      case IF -> arguments.get(is(true, arguments.get(0).evaluate(row)) ? 1 : 2).evaluate(row);
      case COALESCE ->
          arguments.stream()
              .flatMap(argument -> Stream.ofNullable(argument.evaluate(row)))
              .findFirst()
              .orElse(null);
      case AND, OR -> connect(kind == Kind.OR, row);
      case EQUAL, LESS, CONCAT, ARITHMETIC -> unlessNull(row);
    };
  }

  private @Nullable Object read(IntFunction<@Nullable Object> row) {
    Object value = row.apply(columns().findAny().orElseThrow());
    return value == null || type == ResultType.TEXT || type == ResultType.OTHER
        ? value
        : new BigDecimal(value.toString());
  }

  /** One argument with the deciding truth settles the result, even if the other is NULL. */
  private @Nullable Object connect(boolean deciding, IntFunction<@Nullable Object> row) {
    Object left = arguments.get(0).evaluate(row);
    Object right = arguments.get(1).evaluate(row);
    if (is(deciding, left) || is(deciding, right)) {
      return truth(deciding);
    }
    return left == null || right == null ? null : truth(!deciding);
  }

  private @Nullable Object unlessNull(IntFunction<@Nullable Object> row) {
    List<Object> values = new ArrayList<>();
    for (Formula argument : arguments) {
      Object value = argument.evaluate(row);
      if (value == null) {
        return null;
      }
      values.add(value);
    }
    if (kind == Kind.CONCAT) {
      return values.stream().map(Object::toString).collect(Collectors.joining());
    }
    if (operand instanceof Operation operation) {
      return inRange(operation.apply(values));
    }
    int order = ((BigDecimal) values.get(0)).compareTo((BigDecimal) values.get(1));
    return truth(kind == Kind.EQUAL ? order == 0 : order < 0);
  }

  /** Beyond this range, the server's result depends on the session's SQL mode or is an error. */
  private @Nullable BigDecimal inRange(@Nullable BigDecimal result) {
    if (result != null
        && (result.toBigInteger().bitLength() >= Long.SIZE
            || (type == ResultType.UNSIGNED && result.signum() < 0))) {
      throw new UndecidedException();
    }
    return result;
  }

  private static boolean is(boolean truth, @Nullable Object value) {
    return value instanceof BigDecimal number && (number.signum() != 0) == truth;
  }

  private static BigDecimal truth(boolean holds) {
    return holds ? BigDecimal.ONE : BigDecimal.ZERO;
  }
}
