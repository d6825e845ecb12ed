package io.combline.extractor.postgres;

import io.combline.core.model.TableName;
import io.combline.core.spi.Source;
import io.combline.extractor.testing.SourceContract;
import io.combline.extractor.testing.TestDatabase;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;

/** Holds the oldest and the newest PostgreSQL to the contract of a source. */
class PostgresContractIT {
  @Nested
  class OnOldest extends OnServer {
    OnOldest() {
      super(TestServers::oldPostgres, TestServers::newPostgres);
    }
  }

  @Nested
  class OnNewest extends OnServer {
    OnNewest() {
      super(TestServers::newPostgres, TestServers::oldPostgres);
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
    protected TestDatabase newDatabase() throws SQLException {
      return new Fixture(new Db(server.get()));
    }

    @Override
    protected TestDatabase newDatabaseOnAnotherServer() throws SQLException {
      return new Fixture(new Db(another.get()));
    }
  }

  private record Fixture(Db db) implements TestDatabase {
    @Override
    public Connection connection() {
      return db.connection;
    }

    @Override
    public TableName name(String table) {
      return new TableName("public", table);
    }

    @Override
    public Source source(String... excluded) {
      return db.source(Stream.of(excluded).map(table -> "public." + table).toArray(String[]::new));
    }

    @Override
    public void logWholeRows(String table) throws SQLException {
      db.run("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
    }

    @Override
    public String changeToText(String table, String column) {
      return "ALTER TABLE %s ALTER %s TYPE text".formatted(table, column);
    }

    @Override
    public String changedColumnsText(TableName table) {
      return "its columns changed";
    }

    @Override
    public void discardLog() throws SQLException {
      db.awaitSlot("NOT active");
      db.run("SELECT pg_drop_replication_slot('" + db.slot + "')");
    }

    @Override
    public void close() throws SQLException {
      db.close();
    }
  }
}
