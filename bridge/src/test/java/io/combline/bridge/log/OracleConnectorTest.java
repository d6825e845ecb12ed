package io.combline.bridge.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.bridge.dialect.OracleDialect;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.util.Threads;
import io.combline.extractor.testing.MemorySink;
import io.debezium.config.Configuration;
import io.debezium.connector.oracle.OracleConnectorConfig;
import io.debezium.connector.oracle.OracleConnectorTask;
import io.debezium.connector.oracle.antlr.OracleDdlParser;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import io.debezium.relational.ddl.DdlParserListener;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests what can be tested of Oracle's connector without a server. */
class OracleConnectorTest {
  private static final OracleDialect ORACLE =
      new OracleDialect(
          new SourceSettings(
              "erp", "jdbc:oracle:thin:@erp1:1521/cdb?pdb=erp", "u", "", TableFilter.ALL));
  private static final BridgePosition START =
      new BridgePosition(10, "s", "f", "", Map.of("scn", "10"));
  private static final Schema BOUNDARY =
      SchemaBuilder.struct()
          .field("status", Schema.STRING_SCHEMA)
          .field("id", Schema.STRING_SCHEMA)
          .build();
  private static final Schema HEARTBEAT =
      SchemaBuilder.struct().name("io.debezium.connector.common.Heartbeat").build();

  private final Deque<SourceRecord> records = new ArrayDeque<>();
  private final MemorySink sink = new MemorySink();
  private final BridgeLog log = new BridgeLog(ORACLE, null, START, new Script());

  private static OracleConnectorConfig config() {
    return new OracleConnectorConfig(Configuration.from(settings()));
  }

  private static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(ConnectorTask.COMMON_SETTINGS);
    settings.putAll(ORACLE.connectorSettings("CDB"));
    settings.putAll(
        Map.of(
            "topic.prefix", "erp", "database.user", "u", "database.password", "p", "name", "erp"));
    settings.put(
        "table.include.list",
        ConnectorTask.includeList(
            TableFilter.of(List.of("APP.*", "HR.A,B$"), List.of("APP.TMP_*", "APP.x"))));
    return settings;
  }

  @Test
  void theConnectorAcceptsTheSettings() {
    List<String> problems = new ArrayList<>();
    config().validateAndRecord(OracleConnectorConfig.ALL_FIELDS, problems::add);
    assertThat(problems).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "APP, ORDERS, true",
    "APP, TMP_1, false",
    "APP, X, true",
    "HR, 'A,B$', true",
    "HR, A, false"
  })
  void theConnectorSelectsWhatTheFilterDoes(String schema, String table, boolean selected) {
    assertThat(
            config()
                .getTableFilters()
                .dataCollectionFilter()
                .isIncluded(new TableId("ERP", schema, table)))
        .isEqualTo(selected);
  }

  @Test
  void theConnectorsOwnOffsetSurvivesAPosition() {
    var loader = config().getAdapter().getOffsetContextLoader();
    Map<String, ?> offset =
        loader.load(Map.of("scn", "90", "commit_scn", "120:1:0a-0b,9000000000:2:")).getOffset();
    BridgePosition stored = BridgePosition.parse(START.at(offset, ORACLE, "").toPosition());
    assertThat(stored.mark()).isEqualTo(9_000_000_000L);
    assertThat(loader.load(stored.offset()).getOffset()).isEqualTo(offset);
  }

  /** The bridge would never hear of a statement that the parser ignores or takes for a TRUNCATE. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t DROP PARTITION p",
        "ALTER TABLE t TRUNCATE PARTITION p",
        "ALTER TABLE t EXCHANGE PARTITION p WITH TABLE u",
        "ALTER TABLE t SET UNUSED COLUMN n",
        "ALTER TABLE t DISABLE PRIMARY KEY",
        "ALTER TABLE t DROP SUPPLEMENTAL LOG DATA (ALL) COLUMNS"
      })
  void theConnectorsParserReportsDdlThatNeedsACopy(String ddl) {
    OracleDdlParser parser = new OracleDdlParser();
    parser.setCurrentDatabase("ERP");
    parser.setCurrentSchema("APP");
    Tables tables = new Tables();
    parser.parse("CREATE TABLE t (id NUMBER(9) PRIMARY KEY, n NUMBER(9))", tables);
    List<String> events = new ArrayList<>();
    parser
        .parse(ddl, tables)
        .getEventsByDatabase(
            (String database, List<DdlParserListener.Event> all) ->
                all.forEach(event -> events.add(event.type().name())));
    assertThat(events).endsWith("ALTER_TABLE");
  }

  /** This shows that the connector starts without the libraries that the add-on leaves out. */
  @Test
  void theTaskGetsAsFarAsConnecting() throws IOException {
    try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      Map<String, String> settings = settings();
      settings.put("database.url", "jdbc:oracle:thin:@127.0.0.1:" + mute.getLocalPort() + "/cdb");
      Threads.named("mute").newThread(() -> hangUpOnAll(mute)).start();
      SourceTask task = new OracleConnectorTask();
      task.initialize(new TaskOffsets(settings, Map.of()));
      task.start(settings);
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 5; i++) {
                  task.poll();
                }
              })
          .hasStackTraceContaining("at oracle.net.");
      task.stop();
    }
  }

  private static void hangUpOnAll(ServerSocket server) {
    try {
      while (true) {
        server.accept().close();
      }
    } catch (IOException e) {
      assertThat(server.isClosed()).isTrue();
    }
  }

  @Test
  void aHeartbeatCountsOnlyOnceALaterCommitFollowsIt() {
    assertThat(markAfter(heartbeat(20), heartbeat(20))).isEqualTo(10);
    assertThat(markAfter(heartbeat(30))).isEqualTo(20);
    assertThat(markAfter(boundary("BEGIN", 30), heartbeat(30), boundary("END", 30))).isEqualTo(30);
    assertThat(sink.transactionIds).containsExactly("tx30");
  }

  @Test
  void anUnknownRecordStopsTheLogWhereItIs() {
    assertThatThrownBy(() -> markAfter(boundary("BEGIN", 20), boundary("PAUSE", 20)))
        .hasMessageContaining("which the bridge does not know");
    assertThat(log.position()).isEqualTo(START.toPosition());
    assertThat(sink.transactionIds).isEmpty();
  }

  private long markAfter(SourceRecord... more) {
    records.addAll(List.of(more));
    log.read(sink, Duration.ZERO);
    return BridgePosition.markOf(log.position());
  }

  private static SourceRecord heartbeat(long scn) {
    return record(new Struct(HEARTBEAT), scn);
  }

  private static SourceRecord boundary(String status, long scn) {
    return record(new Struct(BOUNDARY).put("status", status).put("id", "tx" + scn), scn);
  }

  private static SourceRecord record(Struct value, long scn) {
    return new SourceRecord(
        Map.of(), Map.of("scn", "10", "commit_scn", scn + ":1:0a"), "erp", value.schema(), value);
  }

  private final class Script implements RecordStream {
    @Override
    public List<SourceRecord> poll() {
      List<SourceRecord> all = List.copyOf(records);
      records.clear();
      return all;
    }

    @Override
    public String history(long mark) {
      return "";
    }

    @Override
    public void close() {}
  }
}
