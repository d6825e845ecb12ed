package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The source's rows are noted at each point. Applied to the rows of any point, the changes of the
 * command and those of the view must give the rows of any later one, and none may be needless.
 */
class ChangesIT {
  private static final long SEED = Long.getLong("combline.seed", 1);
  private static final List<String> TABLES = List.of("items", "tally", "pairs");
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  /** The rows of each table at a seqno. A row has its values by the names of their columns. */
  private record Point(long seqno, Map<String, List<Map<String, String>>> rows) {}

  private record Change(String op, long seqno, Map<String, String> row) {}

  @TempDir Path folder;
  private final FeedWorkload workload = new FeedWorkload(SEED);
  private final List<Point> points = new ArrayList<>();
  private Project project;
  private Schema shop;
  private String source;

  private void start(String hiveUrl) {
    shop = Schema.create(TestServers.mariaDb(), "shop", FeedWorkload.TABLES);
    String tables = "[%1$s.items, %1$s.tally, %1$s.pairs]".formatted(shop.name());
    project = new Project(folder, hiveUrl).set("history", tables);
    source = project.source(shop);
    note();
  }

  private Point note() {
    project.run("sync");
    Map<String, List<Map<String, String>>> rows = new HashMap<>();
    for (String table : TABLES) {
      List<List<String>> columns = shop.columns(table);
      rows.put(table, new ArrayList<>());
      for (List<String> values : shop.rows(table)) {
        Map<String, String> row = new TreeMap<>();
        columns.forEach(column -> row.put(column.get(0), values.get(row.size())));
        rows.get(table).add(row);
      }
    }
    points.add(new Point(project.status().at("/sources/0/seqno").asLong(), rows));
    return points.get(points.size() - 1);
  }

  @Test
  void changesLeadFromEachPointToEachLaterOne() throws IOException {
    start(TestServers.cluster().hiveUrl());
    shop.execute(workload.transactions(30, false));
    note();
    shop.execute("UPDATE items SET id = id + 20 WHERE id < 4", "TRUNCATE tally");
    shop.execute(workload.transactions(30, true));
    note();
    assertCommand();
    assertViews(List.of("items"));

    Path saved = folder.resolve("next");
    Outcome none =
        project.attempt("changes", "items", "--since", "now", "--save-seqno", saved.toString());
    assertThat(none.expect(0).out()).isEmpty();
    assertThat(none.err()).contains("complete through seqno " + points.get(2).seqno());
    assertThat(saved).hasContent("" + points.get(2).seqno());
    assertThat(changes("items", "--since", "0")).isEqualTo(changes("items", "--since", "start"));
    assertRefused("before its retained history", "items", "--since", "2020-01-01");
    assertRefused("in the future", "items", "--since", "2999-01-01");
    assertRefused("the last one is", "items", "--since", "3", "--until", "99999");
    assertRefused("after --until", "items", "--since", "5", "--until", "4");
    assertRefused("is not a time", "items", "--since", "");
    assertRefused("Add `history: [" + shop.name() + ".owners]`", "owners", "--since", "3");
    assertRefused("Cannot save", "items", "--since", "3", "--save-seqno", folder + "/no/file");
    assertThat(Files.readString(saved).strip()).isEqualTo("" + points.get(2).seqno());
  }

  @Tag("long")
  @Test
  void aJobThatGoesByTimesMissesNothing() {
    start(TestServers.cluster().hiveUrl());
    // The source logs the later insert with a time that is before this one.
    Instant second = Instant.now().plusSeconds(5).truncatedTo(ChronoUnit.SECONDS);
    String time = second.plusMillis(1).toString();
    List<Change> all = new ArrayList<>();
    try (Running run = project.set("monitor", "{enabled: false}").start("run")) {
      await().pollInterval(Duration.ofMillis(10)).until(() -> Instant.now().isAfter(second));
      Running first = project.start("changes", "pairs", "--since", "start", "--until", time);
      await().until(() -> Instant.now().isAfter(second.plusMillis(600)));
      shop.execute("INSERT INTO pairs VALUES (77, 77, 'late')");
      all.addAll(parsed(first.await().expect(0).out()));
      all.addAll(changes("pairs", "--since", time, "--until", "now"));
    }
    assertThat(all).map(one -> one.row().get("a")).containsExactlyInAnyOrder("1", "50", "77");
  }

  @Tag("long")
  @Test
  void soTheyDoAcrossCopiesKeysColumnsCompactionAndRetention() {
    story(TestServers.cluster().hiveUrl());
  }

  @Tag("long")
  @Test
  void soTheyDoOnHive3AndFromSpark() {
    story(TestServers.hive3().url());
    try (Spark spark = new Spark();
        Hive hive = new Hive(TestServers.hive3().url())) {
      Map.of(
              "items",
              "id, hex(name), made__raw, int(price*100)",
              "tally",
              "word, n",
              "pairs",
              "a, b, note")
          .forEach(
              (table, columns) -> {
                String sql =
                    "SELECT concat_ws(',', op, CAST(seqno AS STRING), %s) FROM %s__changes"
                        .formatted(
                            columns.replaceAll("[^, ]+", "CAST($0 AS STRING)"),
                            project.view(table));
                assertThat(spark.query(sql)).containsExactlyInAnyOrderElementsOf(hive.query(sql));
              });
    }
  }

  private void story(String hiveUrl) {
    start(hiveUrl);
    shop.execute(workload.transactions(40, false));
    note();
    assertViews(List.of("items"));
    project.set(source, "partition", "{%s.items: {column: made, by: day}}".formatted(shop.name()));
    shop.execute("ALTER TABLE items ADD stock INT DEFAULT 5");
    shop.execute(workload.transactions(40, true));
    Point horizon = note();
    Instant atHorizon = Instant.now();
    // The gap of the copy below begins at the time through which the source is complete.
    project.run("sync");
    shop.execute(
        "SET sql_log_bin = 0",
        "UPDATE items SET name = 'unlogged' WHERE id < 4",
        "DELETE FROM items WHERE id BETWEEN 4 AND 6",
        "INSERT INTO items (id) VALUES (60)",
        "DELETE FROM tally WHERE word = 'still' LIMIT 1");
    project.run("recopy", "items", "tally");
    note();
    project.run("merge");
    shop.execute(
        "TRUNCATE tally",
        "ALTER TABLE pairs DROP PRIMARY KEY, ADD PRIMARY KEY (b)",
        "UPDATE pairs SET note = 'rekeyed' WHERE a < 5");
    shop.execute(workload.transactions(40, true));
    note();
    // A key with more lines than Hive has rows in a batch.
    shop.execute(
        "SET binlog_row_image = MINIMAL",
        "BEGIN NOT ATOMIC FOR i IN 1..1500 DO UPDATE items SET stock = i % 3 WHERE id = 60;"
            + " REPLACE INTO pairs VALUES (60, 60, i % 3); END FOR; END");
    note();
    assertCommand();
    assertViews(TABLES);
    assertThat(changes("items", "--since", atHorizon.toString()))
        .isEqualTo(changes("items", "--since", "" + horizon.seqno()));

    project.run("merge");
    project.set(
        "history",
        "{retention: %dms}".formatted(Duration.between(atHorizon, Instant.now()).toMillis()));
    assertThat(project.run("merge")).contains("Trimmed the history");
    project.set("history", "true");
    assertRefused("before its retained history", "items", "--since", "" + points.get(1).seqno());
    assertRefused("before its retained history", "items", "--since", "0");
    // The merge takes its horizon a little later than the retention was worked out.
    points.subList(0, 3).clear();
    assertCommand();
    assertViews(TABLES);
  }

  private void assertRefused(String cause, String... arguments) {
    Outcome outcome = project.attempt(command(arguments)).expect(2);
    assertThat(outcome.err()).contains(cause);
    assertThat(outcome.out()).isEmpty();
  }

  private static String[] command(String... arguments) {
    return Stream.concat(Stream.of("changes"), Stream.of(arguments)).toArray(String[]::new);
  }

  private List<Change> changes(String... arguments) {
    return parsed(project.run(command(arguments)));
  }

  private static List<Change> parsed(String lines) {
    return parse(lines)
        .map(json -> change(json, json.get("row"), name -> true))
        .sorted(Comparator.comparing(Change::toString))
        .toList();
  }

  private void assertCommand() {
    for (String table : TABLES) {
      for (int last = 0; last < points.size(); last++) {
        Point to = points.get(last);
        String until = "" + to.seqno();
        assertLead(table, List.of(), changes(table, "--since", "start", "--until", until), to);
        for (Point from : points.subList(0, last + 1)) {
          List<Change> changes = changes(table, "--since", "" + from.seqno(), "--until", until);
          assertThat(changes)
              .allMatch(one -> one.seqno() > from.seqno() && one.seqno() <= to.seqno());
          assertNoneNeedless(table, changes);
          assertLead(table, from.rows().get(table), changes, to);
        }
      }
    }
  }

  private void assertViews(List<String> tables) {
    for (String table : tables) {
      String sql = "SELECT * FROM %s__changes".formatted(project.view(table));
      List<Change> all =
          parse(project.run("sql", "--format", "jsonl", "-e", sql))
              .peek(json -> assertThat(json.get("commit_time").isTextual()).isTrue())
              .map(json -> change(json, json, name -> !name.matches("op|seqno|commit_time")))
              .sorted(Comparator.comparingLong(Change::seqno).thenComparing(Change::op))
              .toList();
      all.stream()
          .collect(Collectors.groupingBy(Change::seqno))
          .forEach((seqno, changes) -> assertNoneNeedless(table, changes));
      for (Point to : points) {
        assertLead(
            table, List.of(), all.stream().filter(one -> one.seqno() <= to.seqno()).toList(), to);
      }
    }
  }

  /**
   * No row is both deleted and inserted, and in the table that keeps its key no key is listed
   * twice.
   */
  private static void assertNoneNeedless(String table, List<Change> changes) {
    for (Change change : changes) {
      assertThat(changes)
          .noneMatch(one -> one.row().equals(change.row()) && !one.op().equals(change.op()));
    }
    if (table.equals("items")) {
      assertThat(changes).map(change -> change.row().get("id")).doesNotHaveDuplicates();
    }
  }

  /**
   * Applies the changes strictly: each must find the row that its op says there is, and alter it.
   */
  private void assertLead(
      String table, List<Map<String, String>> from, List<Change> changes, Point to) {
    List<Map<String, String>> rows =
        new ArrayList<>(from.stream().map(ChangesIT::withStock).toList());
    String key = table.equals("items") ? "id" : "a";
    for (Change change : changes) {
      Map<String, String> row = withStock(change.row());
      Predicate<Map<String, String>> sameKey =
          old -> old.containsKey(key) && old.get(key).equals(row.get(key));
      String what = "seed %d, %s up to %d: %s".formatted(SEED, table, to.seqno(), change);
      switch (change.op()) {
        case "delete" -> assertThat(rows.remove(row)).as(what).isTrue();
        case "insert" -> assertThat(rows).as(what).noneMatch(sameKey);
        default -> {
          assertThat(rows).as(what).doesNotContain(row);
          assertThat(rows.removeIf(sameKey)).as(what).isTrue();
        }
      }
      if (!change.op().equals("delete")) {
        rows.add(row);
      }
    }
    assertThat(rows)
        .as("seed %d, %s up to %d", SEED, table, to.seqno())
        .containsExactlyInAnyOrderElementsOf(
            to.rows().get(table).stream().map(ChangesIT::withStock).toList());
  }

  /** A reader adds a new column to its own copy, with the default. */
  private static Map<String, String> withStock(Map<String, String> row) {
    Map<String, String> wider = new TreeMap<>(row);
    if (!row.containsKey("stock")) {
      wider.put("stock", "5");
    }
    return wider;
  }

  private static Change change(JsonNode header, JsonNode values, Predicate<String> isColumn) {
    Map<String, String> row = new TreeMap<>();
    for (Map.Entry<String, JsonNode> member : values.properties()) {
      String name = member.getKey().replace("__raw", "");
      if (isColumn.test(name) && row.get(name) == null) {
        row.put(name, member.getValue().isNull() ? null : member.getValue().asText());
      }
    }
    return new Change(header.get("op").asText(), header.get("seqno").asLong(), row);
  }

  private static Stream<JsonNode> parse(String lines) {
    try {
      return JSON.readerFor(JsonNode.class).<JsonNode>readValues(lines).readAll().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
