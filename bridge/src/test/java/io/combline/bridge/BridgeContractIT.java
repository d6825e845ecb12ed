package io.combline.bridge;

import io.combline.extractor.testing.SourceContract;
import io.combline.extractor.testing.TestDatabase;
import io.combline.sandbox.TestServers;
import java.sql.SQLException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** Holds the bridge to the contract of a source, with two of Debezium's connectors. */
class BridgeContractIT {
  @Nested
  @Tag("long")
  class OnPostgres extends SourceContract {
    @Override
    protected TestDatabase newDatabase() throws SQLException {
      return new StandInDatabase(TestServers.newPostgres());
    }

    @Override
    protected TestDatabase newDatabaseOnAnotherServer() throws SQLException {
      return new StandInDatabase(TestServers.oldPostgres());
    }
  }

  @Nested
  class OnMySql extends SourceContract {
    @Override
    protected TestDatabase newDatabase() throws SQLException {
      return new StandInDatabase(TestServers.mysql());
    }

    @Override
    protected TestDatabase newDatabaseOnAnotherServer() throws SQLException {
      return new StandInDatabase(TestServers.newPostgres());
    }
  }
}
