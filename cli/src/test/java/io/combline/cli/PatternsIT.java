package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A pattern that matches nothing is reported with its nearest name. */
class PatternsIT {
  @TempDir Path folder;

  private Schema shop;
  private Project project;
  private String source;

  static List<Database> servers() {
    return List.of(TestServers.mariaDb(), TestServers.oldPostgres());
  }

  private void start(Database server, Project started) {
    shop =
        Schema.create(
            server,
            "shop",
            "CREATE TABLE orders (id INT PRIMARY KEY, note TEXT)",
            "CREATE TABLE customers (id INT PRIMARY KEY)",
            "CREATE TABLE secrets (id INT PRIMARY KEY)");
    project = started;
    source = project.source(shop);
  }

  private Project local() {
    return Project.withoutHive(folder).target(Mart.postgres());
  }

  /** With the schema's real name. */
  private String named(String text) {
    return text.replace("shop.", shop.name() + ".");
  }

  private String unmatched(String pattern, String key, String nearest) {
    return named(
        "The pattern %s under %s matches no table. The nearest is %s."
            .formatted(pattern, key, nearest));
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("servers")
  void checkNamesEachTypoAndNothingElse(Database server) {
    start(server, local());
    project
        .set(source, "tables", named("[shop.orders, shop.cusotmers, shop.secrets]"))
        .set(source, "exclude", named("[shop.secrets, shop.secret_*]"))
        .set(source, "rename", named("{shop.Orders: sales, shop.secrets: hidden}"));
    assertThat(project.run("check").lines().filter(line -> line.contains("The pattern")))
        .map(line -> line.replaceFirst(" *warning *", ""))
        .containsExactlyInAnyOrder(
            unmatched("shop.cusotmers", "tables", "shop.customers"),
            unmatched("shop.secret_*", "exclude", "shop.secrets"),
            unmatched("shop.Orders", "rename", "shop.orders"),
            named(
                "The pattern shop.secrets under rename matches only tables that are not selected, such as shop.secrets."));
  }

  @Test
  void aTypoInHistoryIsNamedToo() {
    start(TestServers.mariaDb(), new Project(folder));
    project.set("history", named("[shop.orders, shop.custmers]"));
    assertThat(project.run("check"))
        .contains(
            named("History is kept for shop.orders."),
            unmatched("shop.custmers", "history", "shop.customers"));
  }

  @Test
  void syncWarnsOfATypoAndGoesOn() throws IOException, InterruptedException {
    start(TestServers.mariaDb(), local());
    project.set(source, "tables", named("[shop.orders, shop.cusotmers]"));
    try (Spawned sync = project.spawn("256m", "sync")) {
      assertThat(sync.awaitEnd().expect(0).err())
          .contains(unmatched("shop.cusotmers", "tables", "shop.customers"));
    }
    assertThat(project.status("orders").get("state").asText()).isEqualTo("current");
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("servers")
  void aTypoThatWouldLoseAllOrStorePrivateValuesChangesNothing(Database server) {
    start(server, local());
    project.run("sync");
    long commit = project.state(source).commit();
    project.set(source, "tables", named("[shop.odrers]"));
    assertThat(project.attempt("sync").expect(2).err())
        .contains("No table of", unmatched("shop.odrers", "tables", "shop.orders"));
    project
        .set(source, "tables", named("[shop.*]"))
        .set(source, "columns", named("{shop.order: {exclude: [note]}}"));
    assertThat(project.attempt("sync").expect(2).err())
        .contains(unmatched("shop.order", "columns", "shop.orders"));
    assertThat(project.state(source).commit()).isEqualTo(commit);
  }

  @Test
  void aTypoInTheUrlsDatabaseIsNamedLikeAPattern() {
    start(TestServers.mariaDb(), local());
    project.set(source, "tables", null).set(source, "url", shop.serverUrl() + shop.name() + "x");
    assertThat(project.attempt("check").expect(2).out())
        .contains("matches no table. The nearest is " + shop.name() + ".");
  }
}
