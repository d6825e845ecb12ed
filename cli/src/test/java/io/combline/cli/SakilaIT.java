package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SakilaIT {
  @Test
  void isCopiedUnderWritesAndReadByBeeline(@TempDir Path folder) throws Exception {
    Schema sakila = load();
    Project project = new Project(folder).mergingLocally();
    String source = project.source(sakila);
    Mart.both().forEach(project::target);

    try (Load load = Load.of(sakila, SakilaIT::trade)) {
      project.run("sync");
    }
    assertThat(project.run("sync")).contains("16 of 16 tables are current");
    assertThat(project.status("payment").get("unmerged").asLong()).isPositive();

    String query = "SELECT count(*), sum(amount) FROM " + source + "_sakila.payment";
    Process beeline =
        new ProcessBuilder(TestServers.cluster().beelineCommand("--outputformat=csv2", "-e", query))
            .redirectErrorStream(true)
            .start();
    assertThat(beeline.inputReader().lines())
        .contains(
            String.join(",", sakila.query("SELECT count(*), sum(amount) FROM payment").get(0)));
    assertThat(beeline.waitFor()).isZero();

    Mart.both().forEach(project::assertEqualsSources);
    project.assertFollowedAndMerged(source);
  }

  @Tag("long")
  @Test
  void readsTheSameFromSpark(@TempDir Path folder) throws Exception {
    Schema sakila = load();
    Project project = new Project(folder, TestServers.hive3().url());
    project.source(sakila);
    try (Load load = Load.of(sakila, SakilaIT::trade)) {
      project.run("sync");
    }
    project.run("sync");
    try (Spark spark = new Spark()) {
      Copies.assertEqual(spark, project.pairs());
      project.run("merge");
      spark.query("SET spark.sql.session.timeZone=UTC");
      spark.query("SET spark.sql.legacy.useCurrentConfigsForView=true");
      Copies.assertEqual(
          spark,
          project.pairs().stream()
              .map(
                  live ->
                      new Copies.Pair(sakila, live.table(), live.view().replace(".", "__merged.")))
              .toList());
    }
  }

  static Schema load() {
    Database mysql = TestServers.mysql();
    Path sample = TestServers.samples().resolve("sakila-mysql");
    mysql.runScript("", sample.resolve("sakila-mv-schema.sql"));
    mysql.runScript("", sample.resolve("sakila-mv-data.sql"));
    Schema sakila = new Schema(mysql, "sakila");
    assertThat(sakila.tables()).hasSize(16);
    return sakila;
  }

  static List<String> trade(Random random) {
    return List.of(
        "INSERT INTO payment (customer_id, staff_id, amount, payment_date) VALUES (%d, 1, 2.99, NOW())"
            .formatted(1 + random.nextInt(599)),
        "DELETE FROM payment WHERE payment_id = " + random.nextInt(16_000),
        "UPDATE rental SET return_date = NOW() WHERE rental_id = " + random.nextInt(16_000),
        "UPDATE film SET title = CONCAT('Été ', %d), special_features = 'Trailers' WHERE film_id = %d"
            .formatted(random.nextInt(1000), random.nextInt(1000)),
        "DELETE FROM film_actor WHERE film_id = %d LIMIT 1".formatted(random.nextInt(1000)));
  }
}
