package io.combline.extractor.mysql;

import io.combline.core.model.TableName;
import io.combline.core.spi.Source;
import io.combline.extractor.testing.SourceContract;
import io.combline.extractor.testing.TestDatabase;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.sql.Connection;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;

/** Holds MySQL and MariaDB to the contract of a source. */
class MySqlContractIT {
  @Nested
  class OnMySql extends OnServer {
    OnMySql() {
      super(TestServers::mysql, TestServers::mariaDb);
    }
  }

  @Nested
  class OnMariaDb extends OnServer {
    OnMariaDb() {
      super(TestServers::mariaDb, TestServers::mysql);
    }
  }

  abstract static class OnServer extends SourceContract {
    private final Supplier<Database> server;
    private final Supplier<Database> another;

    OnServer(Supplier<Database> server, Supplier<Database> another) {
      this.server = server;
      this.another = another;
    }

    @Override
    protected TestDatabase newDatabase() {
      return new Fixture(Sql.fresh(server.get()));
    }

    @Override
    protected TestDatabase newDatabaseOnAnotherServer() {
      return new Fixture(Sql.fresh(another.get()));
    }
  }

  private record Fixture(Sql sql) implements TestDatabase {
    @Override
    public Connection connection() {
      return sql.connection;
    }

    @Override
    public TableName name(String table) {
      return sql.name(table);
    }

    @Override
    public Source source(String... excluded) {
      return sql.source(excluded);
    }

    @Override
    public String changeToText(String table, String column) {
      return "ALTER TABLE %s MODIFY %s TEXT".formatted(table, column);
    }

    @Override
    public String changedColumnsText(TableName table) {
      return table.toString();
    }

    @Override
    public void discardLog() {
      if (sql.isMariaDb()) {
        sql.run("SET GLOBAL slave_connections_needed_for_purge = 0");
      }
      Servers.purge(sql.server);
    }

    @Override
    public void close() {
      sql.close();
    }
  }
}
