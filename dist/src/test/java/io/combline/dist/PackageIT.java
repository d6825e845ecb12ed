package io.combline.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Unpacks the tarballs outside the checkout, and runs them as a user with an empty home. */
class PackageIT {
  private static final String VERSION = System.getProperty("combline.version");
  private static final String TOP = "combline-" + VERSION;
  private static final String CONFIG =
      "sources: {main: {url: 'jdbc:mysql://127.0.0.1:1/shop', user: combline}}\n";

  @TempDir static Path temporary;
  private static Path full;
  private static Path production;

  @TempDir Path home;

  @BeforeAll
  static void unpack() throws Exception {
    full = unpack(TOP, "full package");
    production = unpack(TOP + "-production", "production");
  }

  private static Path unpack(String name, String into) throws Exception {
    Path folder = Files.createDirectory(temporary.resolve(into));
    String tarball = Path.of("target", name + ".tar.gz").toString();
    Process tar = new ProcessBuilder("tar", "-xzf", tarball, "-C", folder.toString()).start();
    assertThat(tar.waitFor()).isZero();
    assertThat(folder.toFile().list()).containsExactly(TOP);
    return folder.resolve(TOP);
  }

  private Process start(Path log, Object... command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.of(command).map(Object::toString).toList())
            .directory(home.toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("HOME", home.toString());
    builder.environment().put("COMBLINE_OPTS", "-Duser.home=" + home);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return builder.start();
  }

  private String run(int exitCode, Object... command) throws Exception {
    Path log = Files.createTempFile(temporary, "command", ".log");
    Process process = start(log, command);
    try {
      assertThat(process.waitFor(20, TimeUnit.MINUTES)).as(Files.readString(log)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(log)).isEqualTo(exitCode);
      return Files.readString(log);
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void theFullPackageRunsTheDemoOnIceberg() throws Exception {
    assertThat(run(0, full.resolve("bin/combline"), "demo", "--iceberg"))
        .containsSubsequence("$ combline sync", "$ combline verify", "orders in lake is equal");
  }

  @Test
  void theFullPackageRunsTheDemo() throws Exception {
    assertThat(run(0, full.resolve("bin/combline"), "demo"))
        .containsSubsequence(
            "$ combline sync",
            "tables are current",
            "$ combline sql",
            "revenue",
            "$ combline status",
            "main_shop.orders",
            "$ combline merge",
            "staged lines of shop.orders",
            "$ combline verify",
            "== Done")
        .doesNotContain("Exception", "WARN", "SLF4J");
    assertThat(home.resolve(".m2")).doesNotExist();
  }

  @Test
  void everyJarIsInsideThePackageAndHasANotice() throws Exception {
    for (Path root : List.of(full, production)) {
      String notices = Files.readString(root.resolve("THIRD-PARTY.txt"));
      for (File list : root.resolve("lib").toFile().listFiles()) {
        if (list.getName().endsWith(".classpath")) {
          for (String entry : Files.readString(list.toPath()).strip().split(":")) {
            Path jar = list.toPath().resolveSibling(entry).toRealPath();
            assertThat(jar).startsWith(root);
            String artifact = jar.getFileName().toString().replaceFirst("-\\d.*", "");
            if (!artifact.startsWith("combline-")) {
              assertThat(notices.contains(":" + artifact)).as("a notice of %s", jar).isTrue();
            }
          }
        }
      }
      assertThat(root.resolve("LICENSE")).isNotEmptyFile();
      assertThat(root.resolve("CHANGELOG.md")).isNotEmptyFile();
      assertThat(root.resolve("docs/install.md")).isNotEmptyFile();
      assertThat(root.resolve("share/combline.service")).content().contains("combline run");
      assertThat(root.resolve("share/prometheus-alerts.yml")).isNotEmptyFile();
      assertThat(root.resolve("share/grafana-dashboard.json")).isNotEmptyFile();
      assertThat(root.resolve("share/load-duckdb.py")).isNotEmptyFile();
      assertThat(Files.readAllLines(root.resolve("share/Dockerfile")))
          .filteredOn(line -> line.startsWith("COPY "))
          .flatMap(line -> List.of(line.replaceAll("^COPY | \\S+$", "").split(" ")))
          .isNotEmpty()
          .allMatch(copied -> Files.exists(root.resolve((String) copied)));
    }
  }

  @Test
  void theProgramsRunThroughLinksAndCompleteInBash() throws Exception {
    for (String name : List.of("combline", "ddlscan")) {
      Files.createSymbolicLink(home.resolve(name), production.resolve("bin").resolve(name));
    }
    assertThat(run(0, home.resolve("combline"), "--version")).contains("combline " + VERSION);
    assertThat(run(0, home.resolve("ddlscan"), "--help")).contains("ddlscan");
    // Bash's own compopt works only while a key is being pressed.
    String typing =
        "compopt() { :; }; source \"$0\"; COMP_LINE='combline sch'; COMP_WORDS=(combline sch); COMP_CWORD=1;"
            + " _complete_combline; echo \"${COMPREPLY[@]}\"";
    assertThat(run(0, "bash", "-c", typing, production.resolve("share/combline-completion.bash")))
        .isEqualToIgnoringWhitespace("schedule");
  }

  @Test
  void syncKeepsAClassArchiveInTheHomeAndSurvivesItsDamage() throws Exception {
    Path program = production.resolve("bin/combline");
    List<String> packaged = files(production);
    run(0, program, "sync", "--help");
    run(0, program, "sync", "--help");
    Path folder = home.resolve(".cache/combline/classes");
    assertThat(files(folder))
        .as("after a sync that did no work")
        .singleElement()
        .asString()
        .endsWith(".jsa.list");

    Path list = folder.resolve(files(folder).get(0));
    Files.writeString(list, "io/combline/cli/Main\nio/combline/engine/SourceOwner\nio/comb");
    assertThat(run(0, program, "sync", "--help")).startsWith("Bring every table");
    Path archive = Path.of(list.toString().replace(".jsa.list", ".jsa"));
    Object[] listingClasses = {"env", "COMBLINE_OPTS=-Xlog:class+load", program, "--version"};
    assertThat(run(0, listingClasses)).contains("io.combline.cli.Main source: shared objects file");
    assertThat(files(production)).isEqualTo(packaged);

    byte[] whole = Files.readAllBytes(archive);
    byte[] altered = whole.clone();
    Arrays.fill(altered, whole.length / 4, whole.length / 2, (byte) 0);
    for (byte[] damaged : List.of(altered, Arrays.copyOf(whole, whole.length / 2))) {
      Files.delete(archive);
      Files.write(archive, damaged);
      assertThat(run(0, program, "--version")).isEqualToIgnoringWhitespace("combline " + VERSION);
    }
  }

  @Test
  void syncStartsWithoutAHome() throws Exception {
    Path missing = home.resolve("missing");
    assertThat(
            run(0, "env", "HOME=" + missing, production.resolve("bin/combline"), "sync", "--help"))
        .startsWith("Bring every table");
    assertThat(missing).doesNotExist();
  }

  private static List<String> files(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.skip(1).map(file -> folder.relativize(file).toString()).sorted().toList();
    }
  }

  @Test
  void theProductionPackageSaysThatItHasNoSandbox() throws Exception {
    assertThat(production.resolve("sandbox")).doesNotExist();
    Files.writeString(home.resolve("combline.yaml"), CONFIG);
    Path program = production.resolve("bin/combline");
    for (String output :
        List.of(
            run(3, program, "demo"),
            run(3, program, "sandbox"),
            run(3, program, "sql", "-e", "SELECT 1"))) {
      assertThat(output)
          .contains("production package", "storage and hive")
          .doesNotContain("Exception", "mvnw");
    }
    assertThat(home.toFile().list()).containsExactly("combline.yaml");
  }

  @Test
  void theProductionPackageHasTheClientsForHttpAndForZooKeeperWithTls() throws Exception {
    assertThat(firstBytesSentFor(";transportMode=http")).startsWith("POST /");
    // This byte begins a TLS handshake.
    assertThat(firstBytesSentFor(";serviceDiscoveryMode=zooKeeper;zooKeeperSSLEnable=true"))
        .startsWith("\026");
  }

  private String firstBytesSentFor(String hiveOptions) throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      server.setSoTimeout(60_000);
      Files.writeString(
          home.resolve("combline.yaml"),
          CONFIG
              + "storage: '%s'\nhive: {url: 'jdbc:hive2://127.0.0.1:%d/%s'}\n"
                  .formatted(home.resolve("storage"), server.getLocalPort(), hiveOptions));
      Process sql =
          start(home.resolve("sql.log"), production.resolve("bin/combline"), "sql", "SELECT 1");
      try (Socket client = server.accept()) {
        return new String(client.getInputStream().readNBytes(8), StandardCharsets.ISO_8859_1);
      } finally {
        sql.destroyForcibly().waitFor();
      }
    }
  }

  @Test
  @Tag("long")
  void theFullPackageSchedulesOnItsOwnOozie() throws Exception {
    Path program = full.resolve("bin/combline");
    Path log = temporary.resolve("sandbox.log");
    Process sandbox = start(log, program, "sandbox", "--oozie");
    try {
      await()
          .atMost(Duration.ofMinutes(5))
          .untilAsserted(() -> assertThat(log).content().containsPattern("Ready: .*/oozie"));
      String url = Files.readString(log).replaceFirst("(?s).*(http://\\S+/oozie).*", "$1");
      Files.writeString(
          home.resolve("combline.yaml"),
          CONFIG + "merge: {scheduler: oozie}\noozie: {url: '" + url + "'}\n");
      assertThat(run(0, program, "schedule")).contains("Scheduled every 5 min");
      assertThat(run(0, program, "schedule", "status")).contains("is running");
    } finally {
      sandbox.destroy();
      assertThat(sandbox.waitFor()).isZero();
    }
  }
}
