package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.combline.changes.StoredSource;
import io.combline.cli.config.Config;
import io.combline.core.ComblineException;
import io.combline.core.spi.Target;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A warehouse's batches are whole, and apply once, at whichever statement the connection is cut.
 */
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
      Target target =
          config.targets().get(0).open(source, new StoredSource(storage.source(source)));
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
        Throwable failure = catchThrowable(() -> target.deliver(project.state(source), 0, true));
        if (!cut.get()) {
          assertThat(failure).isNull();
          return;
        }
        assertThat(failure).isInstanceOf(ComblineException.class);
      }
    }
  }

  private void assertEndsEqual(Mart mart) {
    project.run("sync");
    project.assertEqualsSources(mart);
    assertThat(mart.query("SELECT * FROM " + schema + ".combline_conflicts")).isEmpty();
  }
}
