package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.combline.cli.config.Config;
import io.combline.core.ComblineException;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.TestServers;
import io.combline.warehouse.Warehouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A target's batches are whole, and apply once, whatever is cut off when. */
class TargetCrashIT {
  private static final Pattern STATEMENT =
      Pattern.compile(
          "COMMIT|(CREATE|ALTER|DROP|INSERT|DELETE|UPDATE|RENAME|COPY|LOAD)( [A-Z]+)* [`\"\\w.]+( (ADD|RENAME|SET \\w+))?");

  @TempDir Path folder;
  private final Random random = new Random(5);
  private final Schema bank = Bank.create(TestServers.mariaDb());
  private Project project;
  private String schema;

  private void start(Mart mart) {
    project =
        Project.withoutHive(folder)
            .set("block", "{interval: 100ms}")
            .set("monitor", "{enabled: false}")
            .target(mart, "interval: 100ms");
    schema = project.source(bank) + "_" + bank.name();
  }

  private String sumQuery() {
    return Bank.sumQuery(table -> schema + "." + table);
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void theSumOfTwoTablesHoldsThroughBatchesAndAlters(Mart mart) throws Exception {
    start(mart);
    project.run("sync");
    List<List<String>> sums = Collections.synchronizedList(new ArrayList<>());
    try (Running run = project.start("run");
        Connection reading = mart.connect();
        Load transfers = Load.of(bank, Bank::transfer);
        Load reader =
            new Load(
                Duration.ofMillis(1),
                () -> {
                  try (ResultSet row = reading.createStatement().executeQuery(sumQuery())) {
                    row.next();
                    sums.add(List.of(row.getString(1), row.getString(2)));
                  }
                })) {
      for (String change :
          List.of(
              "ADD COLUMN note VARCHAR(10) DEFAULT 'none'",
              "ADD COLUMN first INT FIRST",
              "MODIFY id BIGINT",
              "DROP COLUMN note")) {
        bank.execute("ALTER TABLE savings " + change);
        project.run("sync");
      }
    }
    assertThat(sums.stream().map(sum -> sum.get(0))).containsOnly(Bank.TOTAL);
    List<Long> saved = sums.stream().map(sum -> Long.valueOf(sum.get(1))).toList();
    assertThat(saved).as("the target never steps back").isSorted();
    assertThat(saved.stream().distinct()).hasSizeGreaterThan(3);
    assertEndsEqual(mart);
  }

  /** The connection is cut once between each pair of kinds of statement. */
  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void aBatchMayDieAtEveryStatement(Mart mart) throws Exception {
    Set<String> fatal = new LinkedHashSet<>();
    try (Relay relay = new Relay(mart.server().port())) {
      start(mart);
      project.run("sync");
      mart.execute("CREATE INDEX mine ON " + schema + ".savings (id)");
      project.target(mart.through(relay));
      for (String change :
          List.of(
              "DO 1",
              "ALTER TABLE savings ADD note INT DEFAULT 7",
              "ALTER TABLE savings ADD more INT",
              "ALTER TABLE savings MODIFY note BIGINT",
              "RENAME TABLE ledger TO old, old TO ledger",
              "RENAME TABLE checking TO old, savings TO checking, old TO savings",
              "ALTER TABLE checking ADD made DOUBLE DEFAULT (RAND())")) {
        bank.execute(change);
        bank.transact(Bank.transfer(random));
        bank.execute("DELETE FROM ledger LIMIT 1", "INSERT INTO ledger VALUES (0, 0), (0, 0)");
        deliverUntilDone(mart, relay, fatal);
        assertThat(mart.query(sumQuery()).get(0).get(0)).isEqualTo(Bank.TOTAL);
      }
    }
    assertThat(fatal)
        .anyMatch(step -> step.matches("UPDATE \\S*position.* > COMMIT"))
        .anyMatch(step -> step.startsWith("COMMIT > "))
        .anyMatch(step -> step.matches("DELETE .* > INSERT .*ledger.*"))
        .anyMatch(step -> step.matches("ALTER TABLE .* ADD > .*"))
        .anyMatch(step -> step.matches(".*RENAME.* > .*"));
    project.target(mart);
    assertEndsEqual(mart);
    // This fails unless the index has followed its table.
    mart.execute(
        mart.server().isPostgres()
            ? "DROP INDEX " + schema + ".mine"
            : "DROP INDEX mine ON " + schema + ".checking");
  }

  /** Gives the target batch after batch, until one meets no new pair of statements. */
  private void deliverUntilDone(Mart mart, Relay relay, Set<String> fatal) {
    relay.down();
    project.attempt("sync").expect(3);
    Config config = Config.load(project.config(), project.environment);
    String source = config.sourceNames().get(0);
    try (Storage storage = Storage.open(project.storage())) {
      Warehouse target = new Warehouse(config.targets().get(0), source, storage.source(source));
      while (true) {
        AtomicReference<String> last = new AtomicReference<>("");
        AtomicBoolean cut = new AtomicBoolean();
        relay.observe(
            sent ->
                STATEMENT
                    .matcher(sent)
                    .results()
                    .forEach(
                        found -> {
                          String kind =
                              found
                                  .group()
                                  .replace(schema, "")
                                  .replaceAll("[`\".]|_[0-9a-f]{6}_[0-9a-f]{12}", "");
                          if (!cut.get() && fatal.add(last.getAndSet(kind) + " > " + kind)) {
                            cut.set(true);
                            relay.down();
                          }
                        }));
        relay.up();
        Throwable failure = catchThrowable(() -> target.deliver(project.state(source), true));
        if (!cut.get()) {
          assertThat(failure).isNull();
          return;
        }
        assertThat(failure).isInstanceOf(ComblineException.class);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void twoProcessesCannotApplyOneBatchTwice(Mart mart) throws Exception {
    start(mart);
    project.run("sync");
    try (Relay relay = new Relay(mart.server().port());
        Storage storage = Storage.open(project.storage())) {
      bank.transact(Bank.transfer(random));
      relay.down();
      project.target(mart.through(relay)).attempt("sync").expect(3);
      Config config = Config.load(project.config(), project.environment);
      String source = config.sourceNames().get(0);
      // The deposed one has read the position, and stalls while its successor applies the batch.
      AtomicReference<Outcome> successor = new AtomicReference<>();
      relay.observe(
          sent -> {
            if (sent.contains("TEMPORARY TABLE") && successor.get() == null) {
              successor.set(project.target(mart).attempt("sync"));
            }
          });
      relay.up();
      Warehouse deposed = new Warehouse(config.targets().get(0), source, storage.source(source));
      assertThatThrownBy(() -> deposed.deliver(project.state(source), true))
          .hasMessageContaining("Another process");
      successor.get().expect(0);
    }
    assertEndsEqual(mart);
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void survivesFiftyKillsUnderLoad(Mart mart) throws Exception {
    start(mart);
    project.set("merge", "{interval: 1s, grace: 0s}").run("sync");
    try (Load transfers = Load.of(bank, Bank::transfer)) {
      for (int kill = 0; kill < 50; kill++) {
        try (Spawned run = project.spawn("256m", "run")) {
          run.awaitLog("following the source");
          Thread.sleep(random.nextInt(3000));
          run.signal("KILL");
          run.awaitEnd();
        }
        Files.deleteIfExists(
            Path.of(project.storageFolder(), schema.replaceAll("_.*", ""), "owner"));
        assertThat(mart.value(sumQuery())).isEqualTo(Bank.TOTAL);
      }
    }
    assertEndsEqual(mart);
    assertThat(project.state(schema.replaceAll("_.*", "")).sourceTables())
        .as("none was copied again")
        .allMatch(table -> table.lastVersion() == 1);
  }

  private void assertEndsEqual(Mart mart) {
    project.run("sync");
    project.assertEqualsSources(mart);
    assertThat(mart.query("SELECT * FROM " + schema + ".combline_conflicts")).isEmpty();
  }
}
