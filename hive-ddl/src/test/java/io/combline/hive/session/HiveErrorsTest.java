package io.combline.hive.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HiveErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | HiveAccessControlException Permission denied: user [etl] does not have [CREATE] privilege
          true  | SemanticException [Error 10004]: Invalid table alias or column reference
          true  | MetaException(message:One or more instances could not be made persistent)
          false | org.apache.thrift.transport.TTransportException: java.net.SocketException: Broken pipe
          false | Unable to instantiate org.apache.hadoop.hive.ql.metadata.SessionHiveMetaStoreClient
          false | Cannot create directory /a. Name node is in safe mode.
          false | MetaException(message:Got exception: java.net.ConnectException Call From a to b failed)
          false | JDODataStoreException: Communications link failure
          false | MetaException(message:Deadlock found when trying to get lock; try restarting transaction)
          false | MetaException(message:ERROR: deadlock detected)
          false | JDODataStoreException: Lock wait timeout exceeded; try restarting transaction
          false | PSQLException: FATAL: sorry, too many clients already
          """)
  void refusalIsToldFromOutage(boolean refusal, String message) {
    SQLException failure =
        new SQLException("Error while processing statement: FAILED: " + message, "08S01");
    HiveSettings settings = new HiveSettings("jdbc:hive2://hive:10000", null, null);
    assertThat(HiveErrors.statementFailed(settings, "SQL", failure) instanceof HiveErrors.Refused)
        .isEqualTo(refusal);
  }

  @ParameterizedTest
  @CsvSource({
    "true, java.lang.StackOverflowError",
    "true, java.lang.AssertionError",
    "false, java.lang.OutOfMemoryError"
  })
  void errorWhileCompilingIsARefusalUnlessMemoryRanOut(boolean refusal, String error) {
    HiveSettings settings = new HiveSettings("jdbc:hive2://hive:10000", null, null);
    for (SQLException failure :
        List.of(
            new SQLException("Error running query: " + error),
            new SQLException("Error running query", new RuntimeException(error)))) {
      RuntimeException found = HiveErrors.statementFailed(settings, "SQL", failure);
      assertThat(found instanceof HiveErrors.Refused).isEqualTo(refusal);
      assertThat(found).hasMessageContaining(error);
    }
  }
}
