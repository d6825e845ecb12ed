package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A target's own {@code tables} and {@code exclude}. */
class TargetSelectionIT {
  @TempDir Path folder;
  private Schema shop;
  private Project project;
  private String source;
  private Mart mart;

  private void create(Mart chosen) {
    mart = chosen;
    shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE orders (id INT PRIMARY KEY, v INT)",
            "CREATE TABLE pay (id INT PRIMARY KEY, v INT)",
            "INSERT INTO orders VALUES (1, 1)",
            "INSERT INTO pay VALUES (1, 1), (2, 2)");
    project = Project.withoutHive(folder).target(mart);
    source = project.source(shop);
  }

  private Project select(String key, String table) {
    return project.target(mart, "%s: ['%s.%s']".formatted(key, shop.name(), table));
  }

  private String copy(String table) {
    return source + "_" + shop.name() + "." + table;
  }

  private List<String> liveTables() {
    return mart.tables(source).stream()
        .map(name -> name.replaceAll(".*\\.|[`\"]", ""))
        .filter(name -> !name.startsWith("combline_work_"))
        .toList();
  }

  private List<String> keptIds() {
    return mart.keptTables(source).stream().flatMap(t -> mart.column(t, "id").stream()).toList();
  }

  private void assertHasItsIndex() {
    String indexes =
        mart.server().isPostgres()
            ? "SELECT count(*) FROM pg_indexes WHERE schemaname = '%s' AND tablename = 'pay' AND indexname = 'by_v'"
            : "SELECT count(*) FROM information_schema.statistics WHERE table_schema = '%s' AND table_name = 'pay' AND index_name = 'by_v'";
    assertThat(mart.value(indexes.formatted(source + "_" + shop.name()))).isEqualTo("1");
  }

  @ParameterizedTest
  @MethodSource("io.combline.cli.Mart#both")
  void aTableLeavesAndReturnsWithAllThatItWasGiven(Mart chosen) {
    create(chosen);
    project.run("sync");
    mart.execute("CREATE INDEX by_v ON " + copy("pay") + " (v)");
    shop.execute("INSERT INTO pay VALUES (3, 3)", "INSERT INTO orders VALUES (2, 2)");
    Instant written = Instant.now();

    assertThat(select("exclude", "pay").run("verify"))
        .contains("orders in " + mart.name() + " is equal")
        .doesNotContain(".pay");
    assertThat(liveTables()).containsExactly("orders");
    assertThat(keptIds()).as("it takes no more changes").containsExactlyInAnyOrder("1", "2");
    assertThat(mart.status(project).get(0).findValues("table"))
        .map(JsonNode::asText)
        .containsExactly("orders");
    String[] waitForAll = {"wait", "--until", written.toString(), "--timeout", "1ms"};
    project.run(waitForAll);

    project.target(mart).attempt(waitForAll).expect(1);
    shop.execute("DELETE FROM pay WHERE id = 1", "ALTER TABLE pay ADD w INT DEFAULT 7");
    project.run("sync");
    project.assertEqualsSources(mart);
    assertThat(mart.keptTables(source)).isEmpty();
    assertHasItsIndex();
    assertThat(project.copiedAgain(source)).isEmpty();
  }

  @ParameterizedTest
  @Tag("long")
  @MethodSource("io.combline.cli.Mart#both")
  void aTypoCostsOnlyRowsThatStorageHas(Mart chosen) {
    create(chosen);
    project.run("sync");
    mart.execute("CREATE INDEX by_v ON " + copy("pay") + " (v)");
    assertThat(select("tables", "ordrs").run("check"))
        .contains("ordrs under tables matches no table. The nearest is " + shop.name() + ".orders");
    project.run("sync");
    project.run("sync");
    assertThat(liveTables()).isEmpty();
    assertThat(keptIds()).hasSize(3);
    assertThat(project.attempt("verify", "pay").expect(1).out()).contains("no target selects it");

    shop.execute("UPDATE pay SET v = 9");
    project.set("dropped", "{keep: 1ms}").run("sync");
    assertThat(keptIds()).isEmpty();
    project.run("merge");

    project.target(mart).run("sync");
    project.assertEqualsSources(mart);
    assertHasItsIndex();
    assertThat(project.copiedAgain(source)).isEmpty();
  }

  @ParameterizedTest
  @Tag("long")
  @MethodSource("io.combline.cli.Mart#both")
  void theFilterGoesByATablesPresentName(Mart chosen) {
    create(chosen);
    select("exclude", "pay*").run("sync");
    assertThat(liveTables()).containsExactly("orders");
    assertThat(mart.keptTables(source)).isEmpty();

    shop.execute("RENAME TABLE orders TO pay_old, pay TO orders");
    project.run("sync");
    assertThat(liveTables()).containsExactly("orders");
    mart.assertEqual(List.of(new Copies.Pair(shop, "orders", copy("orders"))));
    assertThat(keptIds()).containsExactly("1");

    shop.execute("INSERT INTO pay_old VALUES (5, 5)", "DROP TABLE pay_old");
    project.run("sync");
    assertThat(keptIds()).containsExactly("1");
    project.run("purge", "pay_old");
    project.run("sync");
    assertThat(mart.keptTables(source)).isEmpty();
  }

  @Test
  @Tag("long")
  void aTableThatIsLeftOutLosesItsReadersAndTheRowsOfANewlyPrivateColumn() {
    create(Mart.postgres());
    project.run("sync");
    String role = Project.uniqueName("reader");
    mart.execute("CREATE ROLE " + role, "GRANT SELECT ON " + copy("pay") + " TO " + role);
    String mayRead = "SELECT has_table_privilege('" + role + "', '%s', 'SELECT')::text";
    select("tables", "orders").run("sync");
    assertThat(mart.value(mayRead.formatted(mart.keptTables(source).get(0)))).isEqualTo("false");

    project.set(source, "columns", "{%s.pay: {exclude: [v]}}".formatted(shop.name())).run("sync");
    project.run("purge", "pay");
    project.run("sync");
    assertThat(keptIds()).isEmpty();

    project.target(mart).run("sync");
    assertThat(mart.query("SELECT * FROM " + copy("pay")))
        .containsExactlyInAnyOrder(List.of("1"), List.of("2"));
    assertThat(mart.value(mayRead.formatted(copy("pay")))).isEqualTo("true");
  }
}
