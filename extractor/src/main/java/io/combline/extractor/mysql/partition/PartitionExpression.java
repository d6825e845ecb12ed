package io.combline.extractor.mysql.partition;

import io.combline.core.model.RowFilter.UndecidedException;
import io.combline.extractor.mysql.server.SqlSession;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The expression that a table is partitioned by, or a part of it. */
public sealed interface PartitionExpression {
  /**
   * Returns the value for a row, which is of a class that {@link PartitionValues} lists.
   *
   * @param row gives a column's value by its id
   * @throws UndecidedException if the server's result is not certain
   */
  @Nullable Object evaluate(IntFunction<@Nullable Object> row);

  /** Returns the ids of the columns that it reads. */
  IntStream columns();

  /** Spells it, with the names that a function gives for the columns' ids. */
  String sql(IntFunction<String> names);

  /** A column's value. */
  record ColumnValue(int id) implements PartitionExpression {
    @Override
    public @Nullable Object evaluate(IntFunction<@Nullable Object> row) {
      return PartitionValues.of(row.apply(id));
    }

    @Override
    public IntStream columns() {
      return IntStream.of(id);
    }

    @Override
    public String sql(IntFunction<String> names) {
      return SqlSession.quote(names.apply(id));
    }
  }

  /** A constant. */
  record Literal(@Nullable Object value) implements PartitionExpression {
    @Override
    public @Nullable Object evaluate(IntFunction<@Nullable Object> row) {
      return value;
    }

    @Override
    public IntStream columns() {
      return IntStream.empty();
    }

    @Override
    public String sql(IntFunction<String> names) {
      return PartitionValues.sql(value);
    }
  }

  /** An operator or function with its arguments. It gives NULL if any of them does. */
  record Call(Operation operation, List<PartitionExpression> arguments)
      implements PartitionExpression {
    @Override
    public @Nullable Object evaluate(IntFunction<@Nullable Object> row) {
      List<Object> values = new ArrayList<>(arguments.size());
      for (PartitionExpression argument : arguments) {
        Object value = argument.evaluate(row);
        if (value == null) {
          return null;
        }
        values.add(value);
      }
      return operation.apply(values);
    }

    @Override
    public IntStream columns() {
      return arguments.stream().flatMapToInt(PartitionExpression::columns);
    }

    @Override
    public String sql(IntFunction<String> names) {
      return operation.sql(arguments.stream().map(argument -> argument.sql(names)).toList());
    }
  }
}
