package io.combline.extractor.mysql;

import io.combline.core.cascade.Collation;
import io.combline.core.model.TableName;
import io.combline.extractor.mysql.follow.Evaluator;
import io.combline.extractor.mysql.follow.Lookups;
import io.combline.extractor.mysql.follow.ZoneConverter;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Answers for a server that has only plain InnoDB tables, and that computes nothing. */
public interface PlainLookups extends Lookups {
  @Override
  default Optional<String> collationName(int id) {
    return Optional.empty();
  }

  @Override
  default String engine(TableName table) {
    return "innodb";
  }

  @Override
  default Optional<Collation> collation(String name) {
    return Optional.of(Collation.EXACT);
  }

  @Override
  default Evaluator evaluator() {
    return (column, rows) -> Optional.empty();
  }

  @Override
  default boolean ordersKeysByName() {
    return true;
  }

  @Override
  default Optional<String> rowEnd(TableName table) {
    return Optional.of("");
  }

  @Override
  default ZoneConverter zones() {
    return (time, from, to) -> Optional.empty();
  }

  @Override
  default Described describePartitioned(Predicate<TableName> wanted) {
    return describe(Set.of());
  }
}
