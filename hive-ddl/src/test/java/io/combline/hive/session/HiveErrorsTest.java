package io.combline.hive.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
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
          """)
  void refusalIsToldFromOutage(boolean refusal, String message) {
    SQLException failure =
        new SQLException("Error while processing statement: FAILED: " + message, "08S01");
    HiveSettings settings = new HiveSettings("jdbc:hive2://hive:10000", null, null);
    assertThat(HiveErrors.statementFailed(settings, "SQL", failure) instanceof HiveErrors.Refused)
        .isEqualTo(refusal);
  }
}
