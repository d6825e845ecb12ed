package io.combline.warehouse.dialect;

import io.combline.core.ComblineException;
import java.util.stream.Stream;

/** Finds the dialect that a config names. */
public final class WarehouseDialects {
  private WarehouseDialects() {}

  public static WarehouseDialect named(String name) {
    return Stream.<WarehouseDialect>of(
            new PostgresDialect(),
            new GreenplumDialect(),
            new VerticaDialect(),
            new SingleStoreDialect(),
            new MariaDbDialect())
        .filter(dialect -> dialect.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                ComblineException.user(
                    "'"
                        + name
                        + "' is not a dialect.\nWrite postgresql, greenplum, vertica, singlestore or mariadb."));
  }
}
