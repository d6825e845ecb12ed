package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.ComblineException;
import io.combline.core.model.Password;
import io.combline.hive.session.HiveErrors;
import io.combline.hive.session.HiveSession;
import io.combline.hive.session.HiveSettings;
import io.combline.sandbox.Ensemble;
import io.combline.sandbox.Listeners;
import io.combline.sandbox.Ports;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The URLs that clusters hand out, on a Hive with authorization and its default whitelist. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterUrlsIT {
  private static final String USER = "etl";

  private static Ensemble ensemble;
  private static Ensemble.Member lasting;
  private static Set<String> triedByCheck;

  private final SoftAssertions softly = new SoftAssertions();

  @TempDir Path folder;

  @BeforeAll
  static void start() throws Exception {
    ensemble = new Ensemble(TestServers.newFolder("ensemble"), TestServers.cluster().hdfsUri());
  }

  @AfterAll
  static void stop() {
    ensemble.close();
  }

  /** The server that no test kills. It has the HTTP transport, with TLS. */
  private static synchronized Ensemble.Member lasting() throws Exception {
    if (lasting == null) {
      lasting = ensemble.startHttps();
    }
    return lasting;
  }

  private static String httpsUrl(int port, String path) {
    return "jdbc:hive2://%s:%d/;transportMode=http;httpPath=%s;ssl=true%s"
        .formatted(Ports.LOOPBACK, port, path, ensemble.trustStoreOptions());
  }

  private static String directUrl() throws Exception {
    return httpsUrl(lasting().port(), "cliservice");
  }

  private static Gateway gateway() throws Exception {
    return new Gateway(ensemble.keyStore(), lasting().port());
  }

  private static HiveSession open(String url) {
    return HiveSession.open(new HiveSettings(url, USER, Password.of(Gateway.PASSWORD)));
  }

  private Project project(String url) {
    return new Project(folder)
        .set(
            "hive", "{url: \"%s\", user: %s, password: %s}".formatted(url, USER, Gateway.PASSWORD));
  }

  /** It goes first, so that Combline's sessions are on the only server, which is then killed. */
  @Test
  @Tag("long")
  @Order(1)
  void theDemoRunsThroughZooKeeperAndOutlivesAServer() throws Exception {
    Ensemble.Member doomed = ensemble.startBinary();
    Project project = project(ensemble.url(ensemble.zooKeeper()));
    DemoStory story = new DemoStory(folder, project);
    assertThat(project.attempt("sql", "-e", "SET parquet.compression=GZIP").err())
        .contains("not in list of params that are allowed to be modified");

    try (Running unused = project.start("run")) {
      project.awaitState("orders", "current");
      story.syncAndQuery();
      String customers = project.view("customers");
      project.run("sql", "-e", "GRANT SELECT ON " + customers + " TO USER analyst");
      lasting();

      CompletableFuture<Void> trade = CompletableFuture.runAsync(story::trade);
      await().atMost(Duration.ofMinutes(3)).until(story::hasNewColumn);
      doomed.kill();
      trade.join();
      story.syncAndQuery();
      story.mergeAndVerify();

      try (Hive analyst = new Hive(directUrl())) {
        assertThat(analyst.query("SELECT count(*) FROM " + customers + " WHERE tier = 'gold'"))
            .containsExactly(List.of("1000"));
        assertThatThrownBy(() -> analyst.query("SELECT * FROM " + project.view("orders")))
            .hasStackTraceContaining("HiveAccessControlException");
      }
    }
  }

  /** Runs {@code check} once, and returns the kinds of its statements. */
  private Set<String> triedByCheck() throws Exception {
    if (triedByCheck == null) {
      try (Gateway gateway = gateway()) {
        Project project = project(httpsUrl(gateway.port(), Gateway.PATH));
        project.source(
            Schema.create(TestServers.mariaDb(), "shop", "CREATE TABLE t (id INT PRIMARY KEY)"));
        assertThat(project.run("check"))
            .contains("Hive merged it", "may not turn it off")
            .doesNotContain(Gateway.PASSWORD, Ensemble.STORE_PASSWORD);
        triedByCheck = kinds(gateway.statements());
      }
    }
    return triedByCheck;
  }

  @Test
  void checkPassesAndLeavesNothingBehind() throws Exception {
    assertThat(triedByCheck())
        .contains(
            "ALTER TABLE UPDATE STATISTICS SET",
            "ALTER TABLE DROP IF EXISTS",
            "DESCRIBE",
            "DROP VIEW IF EXISTS");
    try (HiveSession session = open(directUrl())) {
      assertThat(session.show("SHOW DATABASES LIKE 'combline_check%'")).isEmpty();
    }
  }

  @Test
  @Tag("long")
  void historiesPartitionsAndProbesNeedOnlyWhatCheckTried() throws Exception {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE t (id INT PRIMARY KEY, day DATE COMMENT 'день') CHARSET utf8mb4",
            "INSERT INTO t VALUES (1, '2024-01-01')");
    try (Gateway gateway = gateway();
        HiveSession reader = open(directUrl())) {
      Project project =
          project(httpsUrl(gateway.port(), Gateway.PATH))
              .set("history", "true")
              .set("merge", "{grace: 0s}");
      String source = project.source(shop);
      project.partitionEveryTable().run("sync");
      shop.execute("INSERT INTO t VALUES (2, '2025-01-01'), (3, '2026-01-01')");
      project.run("sync");
      project.run("merge");
      String past = Project.uniqueName("past");
      project.run("as-of", Long.toString(project.state(source).seqno()), "--into", past);
      assertThat(reader.show("SELECT id FROM " + past + ".t")).hasSize(3);
      assertThat(reader.show("SELECT id FROM " + project.view("t") + "__changes"))
          .contains(List.of("2"), List.of("3"));
      // The whitelist lets no session choose the compression, so the tables must.
      assertThat(Hdfs.codecs(project.storageFolder())).containsExactly("SNAPPY");
      Set<String> issued = kinds(gateway.statements());
      assertThat(triedByCheck()).containsAll(issued);
    }
  }

  @Test
  @Tag("long")
  void theDemoRunsOverHttpsThroughAGatewayWithTheStatementsThatCheckTried() throws Exception {
    try (Gateway gateway = gateway()) {
      Project project = project(httpsUrl(gateway.port(), Gateway.PATH)).set("merge", "{grace: 0s}");
      DemoStory story = new DemoStory(folder, project);

      story.syncAndQuery();
      story.trade();
      story.syncAndQuery();
      gateway.loseAnswerTo(call -> call.startsWith("INSERT OVERWRITE"));
      story.mergeAndVerify();
      assertThat(gateway.hasLostIt()).isTrue();
      assertThat(gateway.statements())
          .filteredOn(statement -> statement.startsWith("INSERT OVERWRITE"))
          .doesNotHaveDuplicates();
      assertThat(triedByCheck()).containsAll(kinds(gateway.statements()));
    }
  }

  /** Reduces each statement to its first keywords, and an assignment to the setting's name. */
  private static Set<String> kinds(List<String> statements) {
    return statements.stream()
        .map(
            statement ->
                statement.startsWith("SET ")
                    ? statement.replaceFirst("=.*", "")
                    : statement
                        .replaceFirst("PARTITION \\(.*?\\) (?=UPDATE)", "")
                        .replaceFirst("(?s)(?<=^SELECT)\\s.*|\\(.*|\\s(COMMENT|AS)\\s.*", "")
                        .replaceAll("\\S*[^A-Z\\s]\\S*|\\bPARTITION\\b", "")
                        .replaceAll("\\s+", " ")
                        .strip())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @Test
  void aLostBatchOfRowsIsAnErrorAndNoGap() throws Exception {
    try (Gateway gateway = gateway();
        HiveSession session = open(httpsUrl(gateway.port(), Gateway.PATH) + ";fetchSize=10")) {
      String rows = "SELECT explode(split(space(99), ' '))";
      assertThat(session.show(rows)).hasSize(100);
      AtomicInteger batches = new AtomicInteger();
      gateway.loseAnswerTo(call -> call.equals("FetchResults") && batches.incrementAndGet() == 2);
      assertThatThrownBy(() -> session.show(rows)).isInstanceOf(ComblineException.class);
    }
  }

  @Test
  void aDropThatAQueryHoldsUpIsRefusedAndLeavesNothingWaiting() throws Exception {
    String table = "default." + Project.uniqueName("t");
    String drop = "ALTER TABLE " + table + " DROP IF EXISTS PARTITION (part = %d)";
    try (HiveSession session = open(directUrl())) {
      session.execute("CREATE EXTERNAL TABLE " + table + " (n INT) PARTITIONED BY (part INT)");
      session.execute("ALTER TABLE " + table + " ADD PARTITION (part = 1) PARTITION (part = 2)");
      session.execute("LOCK TABLE " + table + " SHARED");
      session.execute("LOCK TABLE " + table + " PARTITION (part = 1) SHARED");
      for (String held : List.of(drop.formatted(1), "DROP TABLE IF EXISTS " + table)) {
        assertThatThrownBy(() -> session.execute(held))
            .isInstanceOf(HiveErrors.Refused.class)
            .hasMessageContaining("A query has a lock");
      }
      assertThat(session.show("SHOW LOCKS " + table)).hasSize(1);
      session.execute(drop.formatted(2));
      assertThat(session.show("SHOW PARTITIONS " + table)).containsExactly(List.of("part=1"));
    }
  }

  @Test
  void aSessionOutlivesAnIdleHttpConnection() throws Exception {
    try (Relay relay = new Relay(lasting().port());
        HiveSession session = open(httpsUrl(relay.port(), "cliservice"))) {
      session.execute("SET hive.cbo.enable=false");
      relay.down();
      Thread.sleep(2500);
      relay.up();
      assertThat(session.setting("hive.cbo.enable")).isEqualTo("false");
    }
  }

  @Test
  void discoveryWorksOverTlsAndSkipsWhatIsNoServer() throws Exception {
    lasting();
    // Hive's privilege synchronizer makes this node among the servers' own.
    try (ZooKeeper zooKeeper = new ZooKeeper(ensemble.zooKeeper(), 60_000, event -> {})) {
      zooKeeper.create(
          "/hiveserver2/leader", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }
    String tls =
        ";zooKeeperSSLEnable=true;zooKeeperTruststoreLocation=%1$s;zooKeeperTruststorePassword=%2$s;zooKeeperKeystoreLocation=%1$s;zooKeeperKeystorePassword=%2$s"
            .formatted(ensemble.keyStore(), Ensemble.STORE_PASSWORD);
    try (HiveSession session = open(ensemble.url(ensemble.zooKeeperWithTls()) + tls)) {
      assertThat(session.show("SELECT current_user()")).containsExactly(List.of(USER));
    }
  }

  @Test
  void aWrongUrlGetsItsFix() throws Exception {
    String direct = directUrl();
    String discovered = ensemble.url(ensemble.zooKeeper());
    assertFix(direct.replace(ensemble.trustStoreOptions(), ""), "add ;sslTrustStore=FILE");
    assertFix(direct.replace("cliservice", "other"), "Check httpPath");
    assertFix(direct.replace(";ssl=true", ""), "needs ;ssl=true");
    assertFix(direct.replace(";transportMode=http", ""), "Add ;transportMode=http");
    assertFix(direct.replaceAll(";transportMode=http|;ssl=true", ""), "Add ;ssl=true");
    assertFix(discovered.replace("=hiveserver2", "=other"), "registered under /other");
    assertFix(discovered.replace(ensemble.trustStoreOptions(), ""), "add ;sslTrustStore=FILE");
    assertFix(discovered.replace("=zooKeeper;", "=zooKeeperHA;"), "or a gateway's");
    try (Gateway gateway = gateway()) {
      assertFix(
          httpsUrl(gateway.port(), Gateway.PATH) + ";user=etl;password=wrong",
          "Check hive.user and hive.password");
    }
    softly.assertAll();
  }

  private void assertFix(String url, String fix) {
    softly
        .assertThatThrownBy(() -> open(url).close())
        .isInstanceOf(ComblineException.class)
        .hasMessageContaining(fix)
        .hasMessageNotContainingAny(Ensemble.STORE_PASSWORD, Gateway.PASSWORD);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theServersListenOnlyOnLoopback() throws Exception {
    lasting();
    for (ProcessHandle process : ensemble.processes()) {
      if (process.isAlive()) {
        assertThat(Listeners.of(process.pid()))
            .isNotEmpty()
            .allMatch(listener -> listener.address().equals(Listeners.LOOPBACK));
      }
    }
  }

  @Test
  @Tag("long")
  void aSilentServerIsLeftForAnother() throws Exception {
    Ensemble.Member silent = ensemble.startBinary();
    lasting();
    try (HiveSession idle = open("jdbc:hive2://" + Ports.LOOPBACK + ":" + silent.port())) {
      silent.freeze();
      // One of these tries the silent server first, but for one time in a thousand.
      List<CompletableFuture<Void>> logins =
          Stream.generate(
                  () ->
                      CompletableFuture.runAsync(
                          () -> open(ensemble.url(ensemble.zooKeeper())).close(),
                          job -> new Thread(job).start()))
              .limit(10)
              .toList();
      logins.forEach(CompletableFuture::join);
      assertThatThrownBy(idle::serverVersion)
          .isInstanceOf(HiveErrors.ConnectionLost.class)
          .hasMessageContaining("no answer within 15 s");
    } finally {
      silent.kill();
    }
  }

  @Test
  @Tag("long")
  void oozieMergesUnderTheWhitelist() throws Exception {
    Ensemble.Member plain = ensemble.startBinary();
    Schema shop =
        Schema.create(TestServers.mariaDb(), "shop", "CREATE TABLE t (id INT PRIMARY KEY)");
    Project project =
        new Project(folder)
            .set(
                "hive",
                "{url: 'jdbc:hive2://%s:%d/', user: %s}"
                    .formatted(Ports.LOOPBACK, plain.port(), USER))
            .set("merge", "{scheduler: oozie, rows: 2, queue: merges}")
            .set("oozie", "{url: '%s', frequency: 1h}".formatted(TestServers.oozie().url()));
    String base = project.storageFolder() + "/" + project.source(shop) + "/tables/1/v1/base";
    try {
      project.run("sync");
      shop.execute("INSERT INTO t VALUES (1), (2), (3)");
      project.run("sync");
      List<String> copied = Hdfs.files(base);
      project.run("schedule");
      await()
          .atMost(Duration.ofMinutes(10))
          .pollInterval(Duration.ofSeconds(2))
          .untilAsserted(
              () ->
                  assertThat(project.run("schedule", "status"))
                      .containsPattern("Last run: .*succeeded"));
      // Beeline succeeds even if Hive refuses its session, and the next sync would then merge by
      // itself.
      assertThat(Hdfs.files(base)).hasSizeGreaterThan(copied.size());
      project.run("sync");
      assertThat(project.status("t").get("unmerged").asLong()).isZero();
      project.run("verify");
    } finally {
      project.attempt("schedule", "stop");
      plain.kill();
    }
  }
}
