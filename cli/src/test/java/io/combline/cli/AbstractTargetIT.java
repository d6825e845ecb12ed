package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.changes.StoredSource;
import io.combline.changes.TargetDefinition;
import io.combline.cli.config.Config;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.spi.Target;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What every target must do, whatever its kind. The tests use only the commands, {@link Target} and
 * {@link TestTarget}, so a new kind of target needs just a subclass that supplies one of those.
 */
abstract class AbstractTargetIT {
  @TempDir Path folder;

  private final TestTarget target;
  private final Random random = new Random(5);
  private Schema shop;
  private Project project;
  private String source;

  AbstractTargetIT(TestTarget target) {
    this.target = target;
  }

  /** Returns the definition of a project's first target. */
  static TargetDefinition definition(Project project) {
    return Config.load(project.config(), project.environment).targets().get(0);
  }

  /** Gets the source's changes into storage, and not yet into the target. */
  static void captureOnly(Project project, TestTarget target) throws IOException {
    try (Relay relay = new Relay(target.serverPort())) {
      relay.down();
      project.target(target.through(relay)).attempt("sync").expect(3);
    }
    project.target(target);
  }

  /** Gives the target one batch, and returns how each table stands, by its name. */
  static Map<String, TargetProgress.TableProgress> deliver(
      Project project, String source, SourceState state) {
    try (Storage storage = Storage.open(project.storage())) {
      TargetProgress progress =
          definition(project)
              .open(source, new StoredSource(storage.source(source)))
              .deliver(state, 0, true);
      return state.sourceTables().stream()
          .collect(
              Collectors.toMap(
                  table -> table.name().table(),
                  table -> progress.table(table.id()).orElseThrow()));
    }
  }

  private void create(Database server, String... statements) {
    shop = Schema.create(server, "shop", statements);
    project = Project.withoutHive(folder).target(target);
    source = project.source(shop);
  }

  private void start(String... statements) {
    create(TestServers.mariaDb(), statements);
    project.run("sync");
  }

  private void startBank() {
    shop = Bank.create(TestServers.mariaDb());
    project =
        Project.withoutHive(folder)
            .set("block", "{interval: 100ms}")
            .set("monitor", "{enabled: false}")
            .target(target, "interval: 100ms");
    source = project.source(shop);
  }

  private String schema() {
    return source + "_" + shop.name();
  }

  private String copy(String table) {
    return schema() + "." + table;
  }

  private String sum(String table, String column) {
    return Long.toString(target.column(table, column).stream().mapToLong(Long::parseLong).sum());
  }

  private void assertSyncs() {
    project.run("sync");
    project.assertEqualsSources(target);
  }

  private void assertEndsEqual() {
    assertSyncs();
    assertThat(target.conflicts(schema())).isEmpty();
  }

  @Test
  void oddValuesMayBeKeysAndDuplicates() {
    create(
        TestServers.oldPostgres(),
        "CREATE TABLE bag (x float8, y float4, z text, flag bool)",
        "ALTER TABLE bag REPLICA IDENTITY FULL",
        "CREATE TABLE days (day date, name text, n int, PRIMARY KEY (day, name))",
        "CREATE TABLE combline_position (id int PRIMARY KEY)",
        "CREATE TABLE s (id int PRIMARY KEY)",
        "INSERT INTO bag VALUES (0, 0.1, 'a', true), (0, 0.1, 'a ', true), (0, 0.1, 'a', true), (0, 0.1, 'A', true), (NULL, NULL, NULL, NULL)",
        "INSERT INTO days VALUES ('2020-01-01', 'a', 1), ('2020-01-01', 'a ', 2), ('2020-01-01', 'A', 3)");
    assertSyncs();
    shop.execute(
        "INSERT INTO bag SELECT x, y, '', false FROM unnest('{-0, 0, NaN, NaN, Infinity}'::float8[]) x, unnest('{3.4028235e38, 1e-45}'::float4[]) y",
        "DELETE FROM bag WHERE ctid = '(0,1)' OR z IS NULL",
        "INSERT INTO s VALUES (1)",
        "UPDATE days SET n = 9 WHERE name = 'a'");
    assertSyncs();
    shop.execute(
        "DELETE FROM bag WHERE x::text = '-0' OR ctid IN (SELECT min(ctid) FROM bag WHERE x = 'NaN')",
        "INSERT INTO days VALUES ('infinity', 'a', 1), ('-infinity', 'a', 2)");
    assertSyncs();
    shop.execute("UPDATE days SET n = 5 WHERE day = 'infinity' OR name = 'a '");
    assertSyncs();
    project.attempt("verify").expect(target.isScript() ? 1 : 0);
    assertThat(target.status(project).get(0).get("conflicts").asLong()).isZero();
  }

  @Test
  void schemaChangesFollowWithoutANewCopy() {
    start(
        "CREATE TABLE a (id INT PRIMARY KEY, x INT, y FLOAT, xmin DATE)",
        "CREATE TABLE b (n INT)",
        "INSERT INTO a VALUES (1, 1, 0.1, '2020-01-01'), (2, 2, 2, NULL)",
        "INSERT INTO b VALUES (1), (1)");
    String before = target.identityOf(copy("a"));
    for (String change :
        List.of(
            "ALTER TABLE a ADD note VARCHAR(30) DEFAULT 'it''s; \\\\ ? {fn x} $t;', ADD bytes VARBINARY(4) DEFAULT x'005c27', RENAME COLUMN x TO z",
            "ALTER TABLE a MODIFY y DOUBLE, MODIFY z VARCHAR(20), MODIFY xmin DATETIME",
            "ALTER TABLE a RENAME COLUMN z TO note, RENAME COLUMN note TO z",
            "ALTER TABLE a RENAME COLUMN y TO weight",
            "ALTER TABLE b ADD price DECIMAL(5,2) DEFAULT 1.5 FIRST",
            "RENAME TABLE a TO c, b TO a, c TO b",
            "RENAME TABLE a TO c, b TO a, c TO b")) {

      project.run("merge");
      shop.execute(change);
      String bag = shop.columns("a").size() < 3 ? "a" : "b";
      shop.execute(
          "INSERT INTO %s SELECT * FROM %1$s".formatted(bag), "DELETE FROM " + bag + " LIMIT 1");
      try (SpoiledBase unreadable = target.rewritesItsOwnRows() ? new SpoiledBase(project) : null) {
        assertSyncs();
      }
      if (change.contains("ADD note") && !target.isScript()) {
        assertThat(target.identityOf(copy("a"))).as("altered in place").isEqualTo(before);
      }
    }
    assertThat(project.state(source).sourceTables())
        .allMatch(table -> table.served().origin() == 1);
    shop.execute("DROP TABLE b", "TRUNCATE a", "INSERT INTO a (id) VALUES (7)");
    assertSyncs();
  }

  @Test
  void aSnapshotIsSwappedWhole() throws Exception {
    create(TestServers.mariaDb(), "CREATE TABLE sale (n INT)", "INSERT INTO sale VALUES (1), (2)");
    project
        .set(
            "snapshots",
            "{sales: {source: %s, query: 'SELECT n FROM %s.sale'}}".formatted(source, shop.name()))
        .run("sync");
    Set<String> seen = ConcurrentHashMap.newKeySet();
    try (Load reader =
        new Load(Duration.ZERO, () -> seen.add(sum(source + "_snapshots.sales", "n")))) {
      for (String sum : List.of("3", "30", "300")) {
        project.run("sync");
        await().until(() -> seen.contains(sum));
        shop.execute("UPDATE sale SET n = 10 * n");
      }
    }
    assertThat(seen).containsOnly("3", "30", "300");
  }

  @Test
  void aNewStorageReplacesTheTablesButAnotherOneIsRefused() {
    start(
        "CREATE TABLE t (id INT PRIMARY KEY)",
        "CREATE TABLE gone (id INT)",
        "INSERT INTO t VALUES (1)");
    project.run("remove", source, "--yes");
    assertThat(target.column(copy("t"), "id")).containsExactly("1");
    shop.execute("DROP TABLE gone", "UPDATE t SET id = 2");
    project.run("resume", source);
    assertSyncs();

    shop.execute("DELETE FROM t");
    assertThat(project.set("storage", project.storage() + "2").attempt("sync").expect(3).err())
        .contains("is fed by a source");
    assertThat(target.column(copy("t"), "id")).containsExactly("2");
  }

  @Test
  void aTableMovesToAnotherSchemaWithoutANewCopy() {
    start("CREATE TABLE t (id INT PRIMARY KEY)");
    shop.execute("INSERT INTO t VALUES (1)");
    project.run("sync");
    project.run("merge");
    project.set(source, "rename", "{" + shop.name() + ": store}");
    shop.execute("INSERT INTO t VALUES (2)");
    try (SpoiledBase unreadable = target.isScript() ? null : new SpoiledBase(project)) {
      assertSyncs();
    }
    assertThat(sum(source + "_store.t", "id")).isEqualTo("3");
    assertThat(project.state(source).sourceTables().stream().map(Table::lastVersion))
        .containsExactly(1);
  }

  @Test
  void nothingOfADamagedTableIsTakenIn() throws Exception {
    List<String> all = List.of("altered", "marked", "sound");
    create(TestServers.mariaDb());
    for (String table : all) {
      shop.execute(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, bytes LONGBLOB, note LONGTEXT)",
          "INSERT INTO " + table + " (id) VALUES (1)");
    }
    project.run("sync");
    for (String table : all) {
      shop.execute("INSERT INTO " + table + " (id, note) VALUES (2, 'due'), (3, '" + table + "')");
    }
    captureOnly(project, target);
    try (Stream<Path> files = Files.walk(Path.of(project.storageFolder()))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".csv")).toList()) {
        Files.writeString(file, Files.readString(file).replace("altered", "changed"));
      }
    }
    SourceState state = project.state(source);
    Map<Long, Table> tables = new HashMap<>(state.tables());
    tables.replaceAll(
        (id, table) ->
            table.name().table().equals("marked")
                ? table.withServed(table.served().withDamage("a file is lost"))
                : table);

    Map<String, TargetProgress.TableProgress> rows =
        deliver(
            project,
            source,
            new SourceState(
                state.identity(),
                state.commit(),
                state.seqno(),
                state.position(),
                state.lastTableId(),
                tables,
                state.retired(),
                state.histories(),
                state.views(),
                state.dropped(),
                state.server()));

    assertThat(rows.get("marked").reason()).contains("a file is lost");
    assertThat(rows.get("altered").reason()).contains(".csv");
    assertThat(all.stream().map(table -> target.column(copy(table), "id").size()))
        .containsExactly(1, 1, 3);
  }

  @Test
  void theSumOfTwoTablesHoldsThroughBatchesAndAlters() throws Exception {
    startBank();
    project.run("sync");
    List<List<String>> sums = Collections.synchronizedList(new ArrayList<>());
    try (Running run = project.start("run");
        TestTarget.BankReader reading = target.readBank(schema());
        Load transfers = Load.of(shop, Bank::transfer);
        Load reader = new Load(Duration.ofMillis(1), () -> sums.add(reading.sums()))) {
      for (String change :
          List.of(
              "ADD COLUMN note VARCHAR(10) DEFAULT 'none'",
              "ADD COLUMN first INT FIRST",
              "MODIFY id BIGINT",
              "DROP COLUMN note")) {
        shop.execute("ALTER TABLE savings " + change);
        project.run("sync");
      }
    }
    assertThat(sums.stream().map(sum -> sum.get(0))).containsOnly(Bank.TOTAL);
    List<Long> saved = sums.stream().map(sum -> Long.valueOf(sum.get(1))).toList();
    assertThat(saved).as("the target never steps back").isSorted();
    assertThat(saved.stream().distinct()).hasSizeGreaterThan(3);
    assertEndsEqual();
  }

  @Test
  void twoProcessesCannotApplyOneBatchTwice() throws Exception {
    startBank();
    project.run("sync");
    try (Relay relay = new Relay(target.serverPort());
        Storage storage = Storage.open(project.storage())) {
      shop.transact(Bank.transfer(random));
      relay.down();
      project.target(target.through(relay)).attempt("sync").expect(3);
      TargetDefinition throughRelay = definition(project);
      // The deposed process has read the position, and stalls while its successor applies the
      // batch.
      AtomicReference<Outcome> successor = new AtomicReference<>();
      relay.observe(
          sent -> {
            if (target.isInMidBatch(sent) && successor.get() == null) {
              successor.set(project.target(target).attempt("sync"));
            }
          });
      relay.up();
      Target deposed = throughRelay.open(source, new StoredSource(storage.source(source)));
      assertThatThrownBy(() -> deposed.deliver(project.state(source), 0, true))
          .hasMessageContaining("Another process");
      successor.get().expect(0);
    }
    assertEndsEqual();
  }

  @Tag("long")
  @Test
  void survivesFiftyKillsUnderLoad() throws Exception {
    startBank();
    project.set("merge", "{interval: 1s, grace: 0s}").run("sync");
    try (Load transfers = Load.of(shop, Bank::transfer)) {
      for (int kill = 0; kill < 50; kill++) {
        try (Spawned run = project.spawn("256m", "run")) {
          run.awaitLog("following the source");
          Thread.sleep(random.nextInt(3000));
          run.signal("KILL");
          run.awaitEnd();
        }
        Files.deleteIfExists(Path.of(project.storageFolder(), source, "owner"));
        try (TestTarget.BankReader reader = target.readBank(schema())) {
          assertThat(reader.sums().get(0)).isEqualTo(Bank.TOTAL);
        }
      }
    }
    assertEndsEqual();
    assertThat(project.state(source).sourceTables())
        .as("none was copied again")
        .allMatch(table -> table.lastVersion() == 1);
  }
}
