package io.combline.warehouse.access;

import io.combline.warehouse.dialect.PostgresFamilyDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.sql.SqlQuery;
import io.combline.warehouse.table.TargetTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Reads, compares and copies the row security policies of PostgreSQL's tables. A policy with a
 * subquery may name its own table. To compare or copy such a policy, the two tables are given the
 * same name in turn.
 */
public record PostgresPolicies(WarehouseConnection connection, PostgresFamilyDialect dialect) {
  /**
   * One policy.
   *
   * @param drop the statement that drops it
   * @param create the statements that create it
   * @param body what it says, without its name and its table
   */
  public record Definition(String drop, String create, String body) {}

  public List<Definition> of(TargetTable table) {
    return read(table, table);
  }

  /** Returns one table's policies, with statements that are written for another table. */
  private List<Definition> read(TargetTable from, TargetTable to) {
    SqlQuery query =
        dialect.hasRowSecurity()
            ? SqlQuery.fromTemplate("postgresql/policies", to.qualified(), from.qualified())
            : SqlQuery.NO_ROWS;
    return connection.list(
        query, row -> new Definition(row.getString(1), row.getString(2), row.getString(3)));
  }

  boolean areSame(TargetTable one, TargetTable other) {
    if (bodies(one).equals(bodies(other))) {
      return true;
    }
    String name = one.schema().newWorkName().name();
    return whileNamed(one, name, this::bodies).equals(whileNamed(other, name, this::bodies));
  }

  private Set<String> bodies(TargetTable table) {
    return of(table).stream().map(Definition::body).collect(Collectors.toSet());
  }

  /** Copies all policies or none, and returns the cause if it copies none. */
  Optional<String> copy(TargetTable from, TargetTable to) {
    if (connection.tryInSavepoint(() -> create(read(from, to))).isEmpty()) {
      return Optional.empty();
    }
    TargetTable renamed = to.schema().newWorkName();
    return connection.tryInSavepoint(
        () -> {
          List<Definition> definitions =
              whileNamed(from, renamed.name(), original -> read(original, renamed));
          to.renameOnServer(renamed);
          create(definitions);
          renamed.renameOnServer(to);
        });
  }

  private void create(List<Definition> definitions) {
    definitions.forEach(policy -> connection.execute(policy.create()));
  }

  void dropAll(TargetTable table) {
    of(table).forEach(policy -> connection.execute(policy.drop()));
  }

  private static <T> T whileNamed(TargetTable table, String name, Function<TargetTable, T> read) {
    TargetTable renamed = table.schema().table(name);
    table.renameOnServer(renamed);
    T result = read.apply(renamed);
    renamed.renameOnServer(table);
    return result;
  }
}
