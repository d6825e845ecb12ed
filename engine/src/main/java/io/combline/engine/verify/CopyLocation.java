package io.combline.engine.verify;

import io.combline.core.ComblineException;
import io.combline.core.model.Table;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TargetMark;
import io.combline.core.model.TargetProgress;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Target;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * A place that has copies of the tables: Hive, or a target.
 *
 * @param target the target's name; empty for Hive
 * @param filter selects the tables that it has
 * @param obstacle says why a table cannot be compared there, if it cannot
 * @param reader reads a table's rows. If the table has other columns there, its failure is not an
 *     outside one
 */
record CopyLocation(
    Optional<String> target,
    TableFilter filter,
    Function<Table, Optional<String>> obstacle,
    BiConsumer<Table, RowSink> reader) {
  static CopyLocation of(QueryEngine.Reader views) {
    return new CopyLocation(
        Optional.empty(), TableFilter.ALL, table -> Optional.empty(), views::read);
  }

  static CopyLocation of(Target target, TargetMark mark) {
    return new CopyLocation(
        Optional.of(target.settings().name()),
        target.settings().filter(),
        table -> obstacle(mark, table),
        (table, sink) -> read(target, table, sink));
  }

  boolean isHive() {
    return target.isEmpty();
  }

  /** A target that goes away stops no other comparison. */
  private static void read(Target target, Table table, RowSink sink) {
    try {
      target.read(table, sink);
    } catch (ComblineException e) {
      throw ComblineException.check(e.summary());
    }
  }

  private static Optional<String> obstacle(TargetMark mark, Table table) {
    Optional<TargetProgress.TableProgress> row = mark.progress().table(table.id());
    if (mark.error() != null) {
      return mark.error().lines().findFirst();
    }
    if (row.filter(found -> found.state() == table.state()).isEmpty()
        || !mark.progress().has(table.id(), table.requireServed())) {
      return Optional.of(
          "the target's table is not up to date: "
              + row.map(TargetProgress.TableProgress::reason).orElse("it is being loaded"));
    }
    return Optional.empty();
  }
}
