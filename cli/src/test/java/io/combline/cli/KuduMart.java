package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.sandbox.TestServers;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.RowResult;
import org.assertj.core.api.SoftAssertions;

/**
 * A Kudu cluster, read with Kudu's own client and none of Combline's code.
 *
 * @param port the one by which Combline reaches the master, which may be a relay's
 */
record KuduMart(int port) implements TestTarget {
  private static final KuduClient CLIENT =
      new KuduClient.KuduClientBuilder(TestServers.kudu().master()).workerCount(2).build();
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

  interface Work<T> {
    T on(KuduClient client) throws KuduException;
  }

  KuduMart() {
    this(TestServers.kudu().port());
  }

  static <T> T with(Work<T> work) {
    try {
      return work.on(CLIENT);
    } catch (KuduException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String name() {
    return "fresh";
  }

  @Override
  public String keys() {
    return "type: kudu, masters: ['127.0.0.1:" + port + "']";
  }

  @Override
  public boolean rewritesItsOwnRows() {
    return false;
  }

  @Override
  public int serverPort() {
    return TestServers.kudu().port();
  }

  @Override
  public KuduMart through(Relay relay) {
    return new KuduMart(relay.port());
  }

  @Override
  public boolean isInMidBatch(String sent) {
    return sent.contains(".checking") || sent.contains(".savings");
  }

  static KuduTable open(String table) {
    return with(client -> client.openTable(table));
  }

  /** Returns a table's rows at a time, or with zero as they are now. */
  static List<Map<String, String>> rows(KuduTable table, long micros) {
    KuduScanner.KuduScannerBuilder scan =
        CLIENT.newScannerBuilder(table).readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT);
    List<Map<String, String>> rows = new ArrayList<>();
    for (RowResult row : (micros == 0 ? scan : scan.snapshotTimestampMicros(micros)).build()) {
      Map<String, String> cells = new HashMap<>();
      row.getSchema()
          .getColumns()
          .forEach(column -> cells.put(column.getName(), text(row, column.getName())));
      rows.add(cells);
    }
    return rows;
  }

  private static String text(RowResult row, String column) {
    if (row.isNull(column)) {
      return null;
    }
    return switch (row.getColumnType(column)) {
      case DATE -> LocalDate.ofEpochDay(row.getInt(column)).toString();
      case UNIXTIME_MICROS ->
          TIME.format(
              Instant.EPOCH.plus(row.getLong(column), ChronoUnit.MICROS).atOffset(ZoneOffset.UTC));
      case BINARY -> HexFormat.of().withUpperCase().formatHex(row.getBinaryCopy(column));
      default -> row.getObject(column).toString();
    };
  }

  /** Returns the rows of the positions of a table's source, by the tables' names. */
  static Map<String, Map<String, String>> positions(String table) {
    return rows(open(table.substring(0, table.indexOf('_')) + "__combline.positions"), 0).stream()
        .collect(Collectors.toMap(row -> row.get("table_name"), row -> row));
  }

  /**
   * Reads as the manual says: at the recorded time, and again if a table has been swapped
   * meanwhile.
   */
  private static List<List<String>> columnOfEach(String column, String... tables) {
    return await()
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              Map<String, Map<String, String>> positions = positions(tables[0]);
              List<List<String>> columns = new ArrayList<>();
              for (String name : tables) {
                try {
                  KuduTable table = open(name);
                  if (table.getTableId().equals(positions.get(name).get("table_id"))) {
                    columns.add(
                        rows(table, Long.parseLong(positions.get(name).get("snapshot_micros")))
                            .stream()
                            .map(row -> row.get(column))
                            .toList());
                  }
                } catch (RuntimeException swapped) {
                  if (!(swapped.getCause() instanceof KuduException)) {
                    throw swapped;
                  }
                }
              }
              return columns;
            },
            columns -> columns.size() == tables.length);
  }

  @Override
  public List<String> column(String table, String column) {
    return columnOfEach(column, table).get(0);
  }

  @Override
  public BankReader readBank(String schema) {
    return new BankReader() {
      @Override
      public List<String> sums() {
        List<Long> sums =
            columnOfEach("balance", schema + ".savings", schema + ".checking").stream()
                .map(balances -> balances.stream().mapToLong(Long::parseLong).sum())
                .toList();
        return List.of(Long.toString(sums.get(0) + sums.get(1)), sums.get(0).toString());
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public String identityOf(String table) {
    return open(table).getTableId();
  }

  /** Kudu's upserts do not say whether they met a row. */
  @Override
  public List<List<String>> conflicts(String schema) {
    return List.of();
  }

  @Override
  public List<String> tables(String source) {
    return allTables(source).stream()
        .filter(name -> !name.matches("[^.]*__(dropped|combline)\\..*"))
        .toList();
  }

  static List<String> allTables(String source) {
    return with(client -> client.getTablesList(source + "_").getTablesList()).stream()
        .filter(name -> name.startsWith(source))
        .toList();
  }

  @Override
  public void assertEqual(List<Copies.Pair> pairs) {
    assertThat(pairs).isNotEmpty();
    SoftAssertions softly = new SoftAssertions();
    pairs.forEach(pair -> softly.assertThat(differences(pair)).as("%s", pair).isEmpty());
    softly.assertAll();
  }

  /** Kudu has its own order of columns, so this takes only tables whose names need no change. */
  private static List<String> differences(Copies.Pair pair) {
    KuduTable table = open(pair.view());
    List<String> names =
        pair.schema().columns(pair.table()).stream()
            .map(column -> column.get(0).toLowerCase(Locale.ROOT))
            .toList();
    assertThat(
            table.getSchema().getColumns().stream()
                .map(ColumnSchema::getName)
                .filter(name -> !name.matches("combline_(key|copy)|.*__raw")))
        .as("%s", pair)
        .containsExactlyInAnyOrderElementsOf(names);
    List<String> types =
        names.stream()
            .map(name -> table.getSchema().getColumn(name).getType().getName())
            .map(
                type ->
                    Map.of("bool", "boolean", "unixtime_micros", "timestamp")
                        .getOrDefault(type, type))
            .toList();
    return Copies.differencesOfRows(
        new Copies.Shape(pair, names, types, List.of()),
        rows(table, 0).stream()
            .map(
                row ->
                    names.stream()
                        .map(
                            name ->
                                row.get(row.get(name + "__raw") == null ? name : name + "__raw"))
                        .toList())
            .toList());
  }
}
