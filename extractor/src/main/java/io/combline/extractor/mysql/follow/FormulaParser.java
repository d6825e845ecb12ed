package io.combline.extractor.mysql.follow;

import io.combline.core.model.RowFilter.UndecidedException;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.Formula.Kind;
import io.combline.extractor.mysql.follow.Formula.ResultType;
import io.combline.extractor.mysql.partition.Operation;
import io.combline.extractor.mysql.schema.GeneratedColumns;
import io.combline.extractor.mysql.schema.SqlType;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a formula that {@link GeneratedColumns} has stored. It accepts only what needs no
 * collation, rounding or conversion of text to a number, since the result is then certain.
 */
final class FormulaParser {
  private static final Formula NULL = constant(ResultType.NUMBER, null);
  private static final Formula FALSE = constant(ResultType.NUMBER, BigDecimal.ZERO);
  private static final Formula TRUE = constant(ResultType.NUMBER, BigDecimal.ONE);

  private static final Map<String, Operation> SUMS =
      Map.of("+", Operation.ADD, "-", Operation.SUBTRACT);
  private static final Map<String, Operation> PRODUCTS =
      Map.of(
          "*", Operation.MULTIPLY, "DIV", Operation.DIV, "MOD", Operation.MOD, "%", Operation.MOD);
  private static final List<String> COMPARISONS = List.of("=", "<>", "!=", "<", ">", "<=", ">=");

  private final Deque<String> tokens;
  private final TableSchema table;

  private FormulaParser(String formula, TableSchema table) {
    this.tokens = new ArrayDeque<>(GeneratedColumns.tokens(formula));
    this.table = table;
  }

  static Optional<Formula> parse(String formula, TableSchema table) {
    FormulaParser parser = new FormulaParser(formula, table);
    try {
      return Optional.of(parser.disjunction()).filter(unused -> parser.tokens.isEmpty());
    } catch (UndecidedException e) {
      return Optional.empty();
    }
  }

  private Formula disjunction() {
    Formula left = conjunction();
    while (take("OR")) {
      left = test(Kind.OR, left, conjunction());
    }
    return left;
  }

  private Formula conjunction() {
    Formula left = comparison();
    while (take("AND")) {
      left = test(Kind.AND, left, comparison());
    }
    return left;
  }

  private Formula comparison() {
    Formula left = sum();
    if (take("IS")) {
      boolean negated = take("NOT");
      require(take("NULL"));
      return negated ? not(isNull(left)) : isNull(left);
    }
    if (!COMPARISONS.contains(peek())) {
      return left;
    }
    String operator = next();
    Formula right = sum();
    return switch (operator) {
      case "=" -> test(Kind.EQUAL, left, right);
      case "<" -> test(Kind.LESS, left, right);
      case ">" -> test(Kind.LESS, right, left);
      case "<=" -> not(test(Kind.LESS, right, left));
      case ">=" -> not(test(Kind.LESS, left, right));
      default -> not(test(Kind.EQUAL, left, right));
    };
  }

  private Formula sum() {
    Formula left = product();
    while (SUMS.containsKey(peek())) {
      left = arithmetic(SUMS.get(next()), left, product());
    }
    return left;
  }

  private Formula product() {
    Formula left = operand();
    while (PRODUCTS.containsKey(peek())) {
      left = arithmetic(PRODUCTS.get(next()), left, operand());
    }
    return left;
  }

  private Formula operand() {
    String token = next();
    if (token.startsWith(GeneratedColumns.ID_MARK)) {
      return column(Integer.parseInt(token.substring(1)));
    }
    if (token.startsWith("'")) {
      return constant(ResultType.TEXT, token.substring(1, token.length() - 1));
    }
    if (token.matches("\\d+")) {
      return constant(ResultType.NUMBER, new BigDecimal(token));
    }
    return switch (token) {
      case "NULL" -> NULL;
      case "TRUE" -> TRUE;
      case "FALSE" -> FALSE;
      case "-" -> arithmetic(Operation.SUBTRACT, FALSE, operand());
      case "CASE" -> branches();
      case "(" -> closed(")", disjunction());
      default -> call(token);
    };
  }

  private Formula column(int id) {
    require(table.has(id));
    SqlType declared = SqlType.of(table.column(id));
    ResultType type =
        switch (declared.family()) {
          case INTEGER -> declared.unsigned() ? ResultType.UNSIGNED : ResultType.NUMBER;
          case TEXT -> ResultType.TEXT;
          default -> ResultType.OTHER;
        };
    return new Formula(declared.zerofill() ? ResultType.OTHER : type, Kind.COLUMN, id, List.of());
  }

  private Formula branches() {
    if (!take("WHEN")) {
      return closed("END", take("ELSE") ? disjunction() : NULL);
    }
    return choice(closed("THEN", disjunction()), disjunction(), branches());
  }

  private Formula call(String name) {
    require(take("("));
    List<Formula> arguments = new ArrayList<>();
    do {
      arguments.add(disjunction());
    } while (take(","));
    require(take(")"));
    Formula first = arguments.get(0);
    Formula last = arguments.get(arguments.size() - 1);
    return switch (name) {
      case "ISNULL" -> isNull(first);
      case "IF" -> choice(first, arguments.get(1), last);
      case "NULLIF" -> choice(test(Kind.EQUAL, first, last), NULL, first);
      case "MOD" -> arithmetic(Operation.MOD, first, last);
      case "IFNULL", "COALESCE" -> new Formula(common(arguments), Kind.COALESCE, null, arguments);
      case "CONCAT" -> {
        require(arguments.stream().noneMatch(argument -> argument.type() == ResultType.OTHER));
        yield new Formula(ResultType.TEXT, Kind.CONCAT, null, arguments);
      }
      default -> throw new UndecidedException();
    };
  }

  private static Formula constant(ResultType type, @Nullable Object value) {
    return new Formula(type, Kind.CONSTANT, value, List.of());
  }

  private static Formula isNull(Formula value) {
    return new Formula(ResultType.NUMBER, Kind.IS_NULL, null, List.of(value));
  }

  private static Formula not(Formula condition) {
    return test(Kind.EQUAL, condition, FALSE);
  }

  private static Formula test(Kind kind, Formula left, Formula right) {
    require(common(List.of(left, right)) != ResultType.TEXT);
    return new Formula(ResultType.NUMBER, kind, null, List.of(left, right));
  }

  private static Formula arithmetic(@Nullable Operation operation, Formula left, Formula right) {
    ResultType type = common(List.of(left, right));
    require(type != ResultType.TEXT);
    return new Formula(type, Kind.ARITHMETIC, operation, List.of(left, right));
  }

  private static Formula choice(Formula condition, Formula then, Formula otherwise) {
    require(common(List.of(condition)) != ResultType.TEXT);
    return new Formula(
        common(List.of(then, otherwise)), Kind.IF, null, List.of(condition, then, otherwise));
  }

  /** Each type takes in those that are declared before it. */
  private static ResultType common(List<Formula> values) {
    ResultType type = values.stream().map(Formula::type).max(ResultType::compareTo).orElseThrow();
    require(type != ResultType.OTHER);
    return type;
  }

  private Formula closed(String end, Formula inside) {
    require(take(end));
    return inside;
  }

  private String peek() {
    return tokens.isEmpty() ? "" : tokens.element();
  }

  private String next() {
    require(!tokens.isEmpty());
    return tokens.remove();
  }

  private boolean take(String token) {
    return peek().equals(token) && tokens.remove(token);
  }

  private static void require(boolean understood) {
    if (!understood) {
      throw new UndecidedException();
    }
  }
}
