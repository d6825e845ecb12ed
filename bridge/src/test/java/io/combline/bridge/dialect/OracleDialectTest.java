package io.combline.bridge.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Finding;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OracleDialectTest {
  private static final Set<String> ALL_GRANTS =
      Set.of(
          "LOGMINING",
          "SELECT ANY TRANSACTION",
          "SELECT ANY TABLE",
          "FLASHBACK ANY TABLE",
          "LOCK ANY TABLE",
          "CREATE TABLE",
          "CREATE SEQUENCE",
          "SELECT_CATALOG_ROLE",
          "EXECUTE_CATALOG_ROLE");
  private static final Map<String, String> READY =
      Map.of(
          "log_mode",
          "ARCHIVELOG",
          "supplemental_log_data_min",
          "YES",
          "force_logging",
          "YES",
          "cdb",
          "NO");

  private static OracleDialect dialect(String url) {
    return new OracleDialect(new SourceSettings("erp", url, "u", "", TableFilter.ALL));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          NUMBER | 9 | 0 | INT
          NUMBER | 10 | 0 | BIGINT
          NUMBER | 18 | 0 | BIGINT
          NUMBER | 19 | 0 | DECIMAL(19,0)
          NUMBER | 38 | 2 | DECIMAL(38,2)
          NUMBER | 0 | -127 | STRING
          NUMBER | 126 | -127 | STRING
          NUMBER | 5 | -2 | STRING
          NUMBER | 2 | 5 | STRING
          DATE | 7 | 0 | TIMESTAMP
          TIMESTAMP | 0 | 6 | TIMESTAMP
          TIMESTAMP | 0 | 7 |
          TIMESTAMP WITH TIME ZONE | 0 | 6 |
          RAW | 16 | 0 | BINARY
          SYS.XMLTYPE | 0 | 0 |
          """)
  void typesAreMappedOrUnknown(String name, int precision, int scale, String expected) {
    assertThat(
            dialect("jdbc:oracle:thin:@erp1/x")
                .type(new BridgeDialect.JdbcType(name, precision, scale))
                .map(String::valueOf))
        .isEqualTo(Optional.ofNullable(expected));
  }

  @Test
  void thePdbIsNotPartOfTheDriversUrl() {
    OracleDialect dialect = dialect("jdbc:oracle:thin:@erp1:1521/cdb?pdb=erp");
    assertThat(dialect.jdbcUrl()).isEqualTo("jdbc:oracle:thin:@erp1:1521/cdb");
    assertThat(dialect.setUp()).containsExactly("ALTER SESSION SET CONTAINER = \"ERP\"");
    assertThat(dialect.connectorSettings("CDB")).containsEntry("database.pdb.name", "ERP");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:oracle:thin:u/hunter2@erp1/x",
        "jdbc:oracle:thin:@erp1/x?password=hunter2",
        "jdbc:oracle:thin:@erp1/x?pdb=a;hunter2"
      })
  void aBadUrlIsRefusedWithoutBeingRepeated(String url) {
    assertThatThrownBy(() -> dialect(url))
        .hasMessageContaining("Write it like")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void evenAReadyServerGetsTheWarning() {
    assertThat(new OraclePrerequisites(READY, ALL_GRANTS, false).findings())
        .filteredOn(finding -> finding.level() != Finding.Level.OK)
        .singleElement()
        .asString()
        .contains("WARNING", "has never met an Oracle server", "combline verify");
  }

  @ParameterizedTest
  @CsvSource({
    "log_mode, NOARCHIVELOG, ALTER DATABASE ARCHIVELOG",
    "supplemental_log_data_min, NO, ADD SUPPLEMENTAL LOG DATA",
    "force_logging, NO, FORCE LOGGING",
    "cdb, YES, ?pdb="
  })
  void eachSettingFailsWithItsFix(String column, String value, String fix) {
    Map<String, String> database = new HashMap<>(READY);
    database.put(column, value);
    assertFails(new OraclePrerequisites(database, ALL_GRANTS, false), fix);
  }

  @Test
  void aMissingGrantIsNamed() {
    Set<String> granted = new HashSet<>(ALL_GRANTS);
    granted.remove("LOGMINING");
    assertFails(new OraclePrerequisites(READY, granted, false), "GRANT LOGMINING TO");
  }

  private static void assertFails(OraclePrerequisites server, String fix) {
    assertThat(server.findings())
        .filteredOn(finding -> finding.level() == Finding.Level.FAILED)
        .map(Finding::fix)
        .singleElement()
        .asString()
        .contains(fix);
  }
}
