package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.cli.config.Config;
import io.combline.cli.demo.DemoCommand;
import io.combline.sandbox.Database;
import io.combline.sandbox.Ensemble;
import io.combline.sandbox.Hive3;
import io.combline.sandbox.Oozie;
import io.combline.sandbox.SecureHdfs;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Combline, Hive and the analyst are three users. A login is a process's, so each command has one.
 */
@Tag("long")
@TestMethodOrder(MethodOrderer.MethodName.class)
class KerberosIT {
  private static final Duration TICKET_LIFE = Duration.ofSeconds(20);
  private static final String NO_HIVE = "jdbc:hive2://127.0.0.1:1";

  private static SecureHdfs hdfs;

  @TempDir Path folder;

  private final String storage = "/" + Project.uniqueName("storage");

  @BeforeAll
  static void startHdfs() {
    hdfs = new SecureHdfs(TestServers.newFolder("secure"));
  }

  @AfterAll
  static void stopHdfs() {
    if (hdfs != null) {
      hdfs.close();
    }
  }

  private Project project(String user, String hiveUrl, Schema shop) throws IOException {
    Project project =
        new Project(
            Files.createDirectories(folder.resolve(user)), hiveUrl, SecureHdfs.ADDRESS, storage);
    project.source(shop);
    project.environment.put("HADOOP_CONF_DIR", hdfs.settings().toString());
    project.environment.put(
        "COMBLINE_OPTS",
        "-XX:TieredStopAtLevel=1 " + hdfs.realmOption(TICKET_LIFE.toSeconds() + "s"));
    return project.set("kerberos", login(user, user));
  }

  private static String login(String principal, String keytabOf) {
    return "{principal: %s@EXAMPLE.COM, keytab: '%s'}".formatted(principal, hdfs.keytab(keytabOf));
  }

  private static Outcome run(Project project, String... args) throws Exception {
    try (Spawned command = project.spawn("256m", args)) {
      return command.awaitEnd();
    }
  }

  private static Schema smallShop() {
    return Schema.create(
        TestServers.mariaDb(),
        "shop",
        "CREATE TABLE t (id INT PRIMARY KEY)",
        "INSERT INTO t VALUES (1)");
  }

  private void makeStorage() {
    hdfs.order("-mkdir", storage);
    hdfs.order("-chown", "combline", storage);
  }

  @Test
  void aBadLoginNamesItsCause() throws Exception {
    Project project = project("combline", NO_HIVE, smallShop());
    project.set("kerberos", login("combline", "analyst"));
    assertThat(run(project, "sync").expect(2).err())
        .contains("no key for that principal", "klist -k");
    project.set("kerberos", login("combline", "nobody"));
    assertThat(run(project, "status").expect(2).err()).contains("Cannot read the keytab");
    project.set("kerberos", null).environment.put("KRB5CCNAME", hdfs.expiredTicket().toString());
    assertThat(run(project, "sync").expect(2).err()).contains("has expired", "kinit");
    assertThat(hdfs.order("-ls", "/")).noneMatch(line -> line.contains(storage));
  }

  @Test
  void oozieTakesTheTicket() throws Exception {
    try (Oozie oozie =
        Oozie.start(
            TestServers.cluster(),
            hdfs.realmOption("1d").substring("-D".length()),
            "oozie.authentication.type=kerberos",
            "oozie.authentication.kerberos.principal=HTTP/localhost@EXAMPLE.COM",
            "oozie.authentication.kerberos.keytab=" + hdfs.keytab("hdfs"))) {
      Project plain = new Project(folder).set("oozie", "{url: '%s'}".formatted(oozie.url()));
      plain.source(smallShop());
      assertThat(plain.attempt("schedule", "status").expect(3).err()).contains("set kerberos");
      Project project =
          project("combline", NO_HIVE, smallShop())
              .set("oozie", "{url: '%s'}".formatted(oozie.url().replace("127.0.0.1", "localhost")));
      assertThat(run(project, "schedule", "status").expect(1).out()).contains("Not scheduled");
    }
  }

  @Test
  void zooKeeperTellsThePrincipalAndHttpTakesTheTicket() throws Exception {
    try (Ensemble ensemble =
        new Ensemble(TestServers.newFolder("ensemble"), TestServers.cluster().hdfsUri())) {
      ensemble.startWithKerberos(hdfs);
      Project project = project("combline", ensemble.url(ensemble.zooKeeper()), smallShop());
      assertThat(run(project, "sql", "SELECT concat('I am ', current_user())").expect(0).out())
          .contains("I am combline");
    }
  }

  @Test
  void withImpersonationOnlyThoseWhoMayReadTheFilesReadTheViews() throws Exception {
    makeStorage();
    hdfs.order("-setfacl", "-m", "default:user:analyst:r-x,default:other::---", storage);
    Schema shop = smallShop();
    try (Hive3 hive = Hive3.secured(TestServers.newFolder("hive3"), hdfs, true)) {
      Project project = project("combline", hive.url(), shop);
      assertThat(run(project, "check").expect(0).out()).contains("Hive merged it");
      run(project, "sync").expect(0);
      shop.execute("INSERT INTO t VALUES (2)");
      run(project, "sync").expect(0);
      assertThat(run(project, "merge").expect(0).out()).contains("Merged 1 staged");
      String query = "SELECT sum(id) FROM " + viewsOf(project, shop) + ".t";
      assertThat(run(project("analyst", hive.url(), shop), "sql", "-e", query).expect(0).out())
          .contains("3");

      // The docs' ACLs show the stranger even a flag that is put later, and still no data.
      String source =
          storage + "/" + Config.load(project.config(), project.environment).sourceNames().get(0);
      hdfs.order("-setfacl", "-m", "user:stranger:--x", storage);
      hdfs.order("-setfacl", "-m", "user:stranger:--x", source);
      hdfs.order(
          "-setfacl",
          "-R",
          "-m",
          "user:stranger:r-x,default:user:stranger:r-x",
          source + "/complete");
      hdfs.order("-rm", "-r", source + "/complete/*", source + "/published/next-flag-*");
      run(project, "sync").expect(0);
      Project stranger = project("stranger", hive.url(), shop);
      assertThat(run(stranger, "sql", "-e", "dfs -ls -R " + source + "/complete").expect(0).out())
          .contains("/_SUCCESS");
      assertThat(run(stranger, "sql", "-e", query).err())
          .contains("Permission denied: user=stranger");
    }
    assertNoFileIsWorldReadable();
  }

  @Test
  void withoutImpersonationTheDemoRunsPastItsTicketAndThroughAFailover() throws Exception {
    makeStorage();
    Database server = TestServers.mariaDb();
    server.runScript("", script("shop.sql"));
    Schema shop = new Schema(server, "shop");
    try (Hive3 hive = Hive3.secured(TestServers.newFolder("hive3"), hdfs, false)) {
      Project project = project("combline", hive.url(), shop).set("block", "{interval: 2s}");
      String fix =
          run(project, "check").expect(1).out().replaceFirst("(?s).*hdfs dfs ", "").strip();
      hdfs.order(fix.replace("'", "").split(" "));
      assertThat(run(project, "check").expect(0).out()).contains("Hive merged it");
      assertThat(hdfs.order("-ls", storage)).isEmpty();

      try (Spawned owner = project.spawn("256m", "run")) {
        owner.awaitLog("following the source");
        run(project, "sync").expect(0);
        Thread.sleep(TICKET_LIFE.multipliedBy(2).toMillis());
        hdfs.failOver();
        server.runScript("shop", script("trade.sql"));
        run(project, "sync").expect(0);
        assertThat(run(project, "merge").expect(0).out()).contains("Merged");
        assertThat(run(project, "verify").expect(0).out())
            .contains("orders is equal", "customers is equal");
        owner.signal("TERM");
        assertThat(owner.awaitEnd().expect(0).err())
            .containsOnlyOnce("following the source")
            .doesNotContain("Kerberos", "GSS");
      }
      String query = "SELECT sum(total) FROM %s.orders";
      assertThat(
              run(
                      project("analyst", hive.url(), shop),
                      "sql",
                      "-e",
                      query.formatted(viewsOf(project, shop)))
                  .expect(0)
                  .out())
          .contains(shop.query(query.formatted("shop")).get(0).get(0));
    }
    assertNoFileIsWorldReadable();
  }

  private void assertNoFileIsWorldReadable() {
    assertThat(hdfs.order("-ls", "-R", storage))
        .isNotEmpty()
        .allMatch(line -> line.startsWith("---", 7));
  }

  private static String viewsOf(Project project, Schema shop) {
    return Config.load(project.config(), project.environment).sourceNames().get(0)
        + "_"
        + shop.name();
  }

  private Path script(String name) throws IOException {
    try (InputStream in = DemoCommand.class.getResourceAsStream(name)) {
      return Files.write(folder.resolve(name), in.readAllBytes());
    }
  }
}
