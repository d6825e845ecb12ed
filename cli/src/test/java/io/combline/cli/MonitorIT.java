package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.combline.sandbox.TestServers;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitorIT {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String PASSWORD = "n0t-to-be-seen";

  @TempDir Path folder;

  private static HttpResponse<String> get(String url) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void runServesMetricsHealthAndAPageWithoutAnyPassword() throws Exception {
    String user = Project.uniqueName("u");
    Schema schema =
        Schema.create(
            TestServers.mariaDb(),
            "watched",
            "CREATE TABLE `<b>odd` (id INT PRIMARY KEY)",
            "CREATE TABLE big (id INT PRIMARY KEY)",
            "SET GLOBAL binlog_expire_logs_seconds = 864000",
            "CREATE USER %s IDENTIFIED BY '%s'".formatted(user, PASSWORD),
            "GRANT ALL ON *.* TO " + user);
    Project project = new Project(folder).set("block", "{interval: 200ms}");
    String source = project.source(schema);
    project.set(source, "user", user).set(source, "password", "${SECRET}");
    project.set(
        "hive", "{url: '%s', password: '${SECRET}'}".formatted(TestServers.cluster().hiveUrl()));
    project.set("recopy", "{max_size: 1}").set("monitor", "{max_lag: 10s}");
    project.target(Mart.postgres(), "interval: 1s", "password: '${SECRET}'");
    project.environment.put("SECRET", PASSWORD);

    try (Spawned run = project.spawn("256m", "run", "--verbose")) {
      project.awaitState("big", "current");
      String url = run.log().replaceFirst("(?s).*status page is at (\\S+).*", "$1");
      assertThat(url).startsWith("http://127.0.0.1:");
      schema.execute("INSERT INTO big VALUES (1), (2), (3)");
      project.run("sync");
      project.run("merge");
      String tag = "{source=\"" + source + "\"} ";
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(get(url + "metrics").body())
                      .contains(
                          "combline_staged_lines_total" + tag + "3.0",
                          "combline_blocks_total" + tag + "1.0",
                          "combline_merges_total" + tag + "1.0",
                          "combline_tables{source=\"" + source + "\",state=\"current\"} 2.0",
                          "combline_log_retention_left_seconds" + tag + "863",
                          "combline_lag_seconds" + tag,
                          "combline_target_lag_seconds{source=\"" + source + "\",target=\"pg\"}",
                          "combline_healthy 1.0"));
      assertThat(get(url + "health").statusCode()).isEqualTo(200);

      schema.execute("SET binlog_format = STATEMENT", "DELETE FROM big WHERE id = 1");
      await().atMost(PATIENCE).until(() -> get(url + "health").body().contains("big is stale"));
      assertThat(get(url + "health").statusCode()).isEqualTo(503);
      String page = Browser.render(url, folder);
      assertThat(page)
          .contains(">unhealthy</span>", "badge stale", "badge current", "&lt;b&gt;odd", ">pg</td>")
          .containsPattern("<polyline[^>]* points=\"[\\d.]+,[\\d.]+ [\\d.]+,");

      assertThat(project.status("big").get("last_recopy").isNull()).isTrue();
      Instant asked = Instant.now();
      project.run("recopy", "big");
      JsonNode last = project.status("big").get("last_recopy");
      assertThat(Instant.parse(last.get("started_at").asText()))
          .isBetween(asked, Instant.parse(last.get("ended_at").asText()));
      assertThat(project.run("status"))
          .containsPattern("big +1 +2\\S+Z +\\d+s +a new copy was asked for");
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(get(url + "metrics").body())
                      .containsPattern("combline_table_recopies_total.*table=\"big\"} 1.0")
                      .containsPattern("combline_table_recopies_total.*odd\"} 0.0"));
      assertThat(Browser.render(url, folder))
          .containsPattern("Copied again once, at [^<]+: a new copy was asked for");

      run.signal("TERM");
      assertThat(run.awaitEnd().expect(0).err() + page).doesNotContain(PASSWORD);
    }
    for (String file : Hdfs.files(project.storageFolder())) {
      assertThat(Hdfs.read(file)).as(file).doesNotContain(PASSWORD);
    }
  }
}
