package io.combline.hive;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Finding;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GlueCheckTest {
  private static final Map<String, String> EMR =
      Map.of(
          "hive.metastore.client.factory.class",
          "com.amazonaws.glue.catalog.metastore.AWSGlueDataCatalogHiveClientFactory");

  /** Stands in for the AWS client, which prints a page of values on each line. */
  private static final String AWS =
      """
      #!/bin/sh
      case "$2 $4 $6" in
        get-databases*) printf 'other\\tmain\\n' ;;
        'get-tables main'*) printf 'young\\tcut_details\\n' ;;
        *versions*young) seq 100 | paste -s ;;
        *versions*cut_details) seq 120 | paste -s; seq 121 250 | paste -s ;;
        batch-delete*) shift 2; echo "$@" ;;
      esac
      """;

  private static Finding onGlue(Duration interval) {
    return GlueCheck.run(name -> EMR.getOrDefault(name, ""), interval).orElseThrow();
  }

  @Test
  void saysWhenTheCutStops() {
    assertThat(GlueCheck.run(name -> "", Duration.ofSeconds(10))).isEmpty();
    assertThat(onGlue(Duration.ofSeconds(10)).text()).contains("100,000").endsWith("11 days");
    assertThat(onGlue(Duration.ofMillis(500)).text()).endsWith("13 hours");
    assertThat(onGlue(Duration.ofMillis(500)).fix()).contains("every hour");
  }

  @Test
  void itsScriptDeletesOnlyOldVersionsAHundredAtATime(@TempDir Path folder) throws Exception {
    assertThat(Files.writeString(folder.resolve("aws"), AWS).toFile().setExecutable(true)).isTrue();
    String fix = onGlue(Duration.ofSeconds(10)).fix();
    ProcessBuilder shell = new ProcessBuilder("sh", "-e", "-c", fix.substring(fix.indexOf('\n')));
    shell.environment().put("PATH", folder + ":" + System.getenv("PATH"));
    List<String> calls = shell.redirectErrorStream(true).start().inputReader().lines().toList();

    String start = "--database-name main --table-name cut_details --version-ids ";
    assertThat(calls).hasSize(2).allMatch(call -> call.startsWith(start));
    assertThat(String.join(" ", calls).replace(start, "").split(" "))
        .containsExactlyInAnyOrder(
            IntStream.rangeClosed(1, 150).mapToObj(Integer::toString).toArray(String[]::new));
  }
}
