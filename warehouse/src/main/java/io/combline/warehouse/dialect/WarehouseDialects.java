package io.combline.warehouse.dialect;

import io.combline.core.ComblineException;
import io.combline.warehouse.model.WarehouseSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the dialect that a config names, or that a URL shows. */
public final class WarehouseDialects {
  private WarehouseDialects() {}

  /** Greenplum has PostgreSQL's URLs, so only the server can tell the two apart. */
  private static final class PostgresOrGreenplum extends PostgresDialect {
    @Override
    public WarehouseDialect forServer(Connection connection) throws SQLException {
      return new GreenplumDialect().forServer(connection);
    }
  }

  public static WarehouseDialect of(WarehouseSettings settings) {
    return settings.dialect().isEmpty()
        ? ofUrl(settings.url()).orElseThrow()
        : named(settings.dialect());
  }

  /** Returns nothing for {@code jdbc:mysql:}, which several servers take, or an unknown scheme. */
  public static Optional<WarehouseDialect> ofUrl(String url) {
    return Stream.<WarehouseDialect>of(
            new PostgresOrGreenplum(),
            new VerticaDialect(),
            new SingleStoreDialect(),
            new MariaDbDialect())
        .filter(dialect -> url.startsWith("jdbc:" + dialect.name() + ":"))
        .findFirst();
  }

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
