package io.combline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.combline.core.spi.DeposedException;
import io.combline.core.spi.HourFlags;
import io.combline.core.spi.Lease;
import io.combline.core.util.Parallel;
import io.combline.hdfs.control.LeaseFile;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.Minio;
import io.combline.sandbox.Ports;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Storage in a bucket of MinIO. {@link CrashIT} adds Hive and dying owners. */
class ObjectStorageIT {
  @TempDir Path folder;
  private final String root = Bucket.newFolder();

  private Storage open(int port, String... overrides) {
    Configuration settings = new Configuration();
    Minio.settings(port).forEach(settings::set);
    for (int i = 0; i < overrides.length; i += 2) {
      settings.set(overrides[i], overrides[i + 1]);
    }
    return Storage.open(Bucket.URL + root, settings);
  }

  private Storage open(String... overrides) {
    return open(TestServers.minio().port(), overrides);
  }

  @Test
  void ofEightWritersOneWinsAndItsBytesStay() {
    try (Storage storage = open()) {
      SourceFolder files = storage.source("s");
      List<Integer> writers = IntStream.range(0, 8).boxed().toList();
      for (int round = 0; round < 10; round++) {
        String path = "commits/" + round + ".json";
        List<Boolean> won =
            Parallel.map(writers, 8, one -> files.putIfAbsent(path, new byte[] {one.byteValue()}));
        assertThat(won).containsOnlyOnce(true);
        assertThat(files.read(path).orElseThrow()).containsExactly(won.indexOf(true));
      }
    }
  }

  @Test
  void aFileAppearsWholeOrNotAtAllAndIsNeverReplaced() throws IOException {
    // At this threshold both the upload and the copy are made in parts.
    try (Storage storage = open("fs.s3a.multipart.threshold", "5M")) {
      SourceFolder files = storage.source("s");
      byte[] large = new byte[9 << 20];
      new Random(1).nextBytes(large);
      files.write("pending/0", out -> out.write(large));
      files.write("pending/1", out -> out.write(1));

      assertThat(files.moveIfAbsent("pending/0", "a/b/block")).isTrue();
      assertThat(files.moveIfAbsent("pending/0", "a/b/other")).isFalse();
      assertThat(files.moveIfAbsent("pending/1", "a/b/block")).isFalse();
      OutputStream second = files.create("a/b/block");
      second.write(large, 1, large.length - 1);
      assertThatThrownBy(second::close).isInstanceOf(IOException.class);
      assertThatThrownBy(
              () ->
                  files.write(
                      "a/b/half",
                      out -> {
                        out.write(1);
                        throw new IOException("the body failed");
                      }))
          .hasMessageContaining("the body failed");

      assertThat(files.read("a/b/block").orElseThrow()).isEqualTo(large);
      assertThat(Bucket.files(root)).containsOnly(root + "/s/a/b/block", root + "/s/pending/1");
    }
  }

  @Test
  void aLeaseHoldsWhileItIsRenewed() {
    try (Storage storage = open()) {
      Lease owner = new LeaseFile(storage.source("s"));
      Lease standby = new LeaseFile(storage.source("s"));
      assertThat(owner.tryAcquire()).isTrue();
      for (Instant end = Instant.now().plusSeconds(7); Instant.now().isBefore(end); ) {
        owner.renew();
        assertThat(standby.tryAcquire()).isFalse();
        await().pollDelay(Duration.ofMillis(500)).until(() -> true);
      }
      await().atMost(Duration.ofMinutes(1)).until(standby::tryAcquire);
      assertThatThrownBy(owner::renew).isInstanceOf(DeposedException.class);
    }
  }

  @Test
  void flagsExpireByTheTimeOfTheirFiles() throws IOException {
    try (Storage storage = open()) {
      HourFlags flags = new MarkFiles(storage.source("s")).hourFlags();
      flags.put(Instant.parse("2020-01-01T00:00:00Z"));
      flags.deleteBefore(Instant.now().minusSeconds(60));
      assertThat(Bucket.files(root)).hasSize(1);
      Instant written = Instant.now();
      await().until(() -> Instant.now().isAfter(written.plusSeconds(1)));
      flags.deleteBefore(written.plusSeconds(1));
      assertThat(Bucket.files(root)).isEmpty();
    }
  }

  @Test
  void aTargetIsFedAndMergedFromTheBucket() throws Exception {
    Schema bank = Bank.create(TestServers.mariaDb());
    Project project =
        Bucket.project(folder, "").set("merge", "{grace: 0s}").target(Mart.postgres());
    project.source(bank);
    try (Spawned check = project.spawn("256m", "check")) {
      Outcome outcome = check.awaitEnd().expect(0);
      assertThat(outcome.out()).contains("refuses a second create");
      assertThat(outcome.err()).isEmpty();
    }
    assertThat(Bucket.files(project.storageFolder())).isEmpty();
    project.run("sync");
    bank.transact(Bank.transfer(new Random(1)));
    project.run("sync");
    project.run("merge");
    project.assertEqualsSources(Mart.postgres());
    project.run("verify");
    assertThat(Bucket.files(project.storageFolder()))
        .anyMatch(file -> file.endsWith(".parquet"))
        .noneMatch(file -> file.matches(".*/(pending/|\\.probe).*"));
  }

  @Test
  void aWrongKeyBucketOrAddressGetsItsCauseAndFix() {
    try (Storage storage = open("fs.s3a.secret.key", "a-wrong-secret")) {
      assertThatThrownBy(storage::check)
          .hasMessageContaining("fs.s3a.secret.key")
          .hasMessageNotContaining("a-wrong-secret");
    }
    try (Storage storage = open("fs.s3a.secret.key", "")) {
      assertThatThrownBy(storage::check).hasMessageContaining("fs.s3a.secret.key");
    }
    Project project = Project.withoutHive(folder).target(Mart.postgres());
    project.source(Schema.create(TestServers.mariaDb(), "shop"));
    assertThat(failureOf(project.set("storage", "s3a://missing/combline")))
        .contains("bucket does not exist", "Create the bucket");
    assertThat(failureOf(project.set("storage", "s3://lake/combline"))).contains("s3a://bucket");
    assertThat(failureOf(project.set("storage", "ftp://127.0.0.1/combline")))
        .contains("second create");
    assertThat(failureOf(project.set("storage", "s3a://id:hunter/2@lake/combline")))
        .contains("holds a key")
        .doesNotContain("hunter");
    project.set("storage", Bucket.URL + root).set("hive", "{url: 'jdbc:hive2://127.0.0.1:1/'}");
    assertThat(failureOf(project.set("merge", "{scheduler: oozie}"))).contains("scheduler: timer");
  }

  private static String failureOf(Project project) {
    Outcome outcome = project.attempt("check");
    assertThat(outcome.exitCode()).isNotZero();
    return outcome.out() + outcome.err();
  }

  @Test
  void aStoreThatIgnoresTheConditionIsRefusedUntouched() throws IOException {
    Set<String> objects = ConcurrentHashMap.newKeySet();
    Set<String> written = ConcurrentHashMap.newKeySet();
    HttpServer store = HttpServer.create(Ports.address(0), 0);
    store.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String sent = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            String key = exchange.getRequestURI().getPath();
            switch (exchange.getRequestMethod()) {
              case "PUT" -> {
                objects.add(key);
                written.add(key);
              }
              case "DELETE" -> objects.remove(key);
              default -> objects.removeIf(one -> sent.contains(one.replaceAll(".*/", "")));
            }
            exchange.sendResponseHeaders(200, -1);
          }
        });
    store.start();
    try (Storage storage = open(store.getAddress().getPort())) {
      assertThatThrownBy(storage::check).hasMessageContaining("does not refuse a second create");
      assertThatThrownBy(() -> storage.source("s").putIfAbsent("commits/1.json", new byte[1]))
          .hasMessageContaining("If-None-Match");
    } finally {
      store.stop(0);
    }
    assertThat(written).isNotEmpty().allMatch(key -> key.contains("/.probe-"));
    assertThat(objects).isEmpty();
  }
}
