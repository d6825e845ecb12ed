package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.cli.demo.DemoCommand;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** The steps of {@code combline demo}, with its own scripts, for a Hive that a test chooses. */
final class DemoStory {
  private static final String REVENUE =
      "SELECT state, count(*), sum(total) FROM %s GROUP BY state ORDER BY state";

  private final Path folder;
  private final Project project;
  private final Schema shop = Schema.create(TestServers.mariaDb(), "shop");

  DemoStory(Path folder, Project project) {
    this.folder = folder;
    this.project = project;
    runScript("shop.sql");
    project.source(shop);
    project.set("block", "{interval: 1s}");
  }

  /** Commits 2,000 transactions, with a new column half-way. */
  void trade() {
    runScript("trade.sql");
  }

  boolean hasNewColumn() {
    return shop.columns("customers").stream().anyMatch(column -> column.contains("tier"));
  }

  void syncAndQuery() {
    project.run("sync");
    String inSource =
        shop.query(REVENUE.formatted("orders")).stream()
            .map(row -> String.join(",", row))
            .collect(Collectors.joining("\n"));
    assertThat(
            project.run("sql", "--format", "csv", "-e", REVENUE.formatted(project.view("orders"))))
        .containsIgnoringNewLines(inSource);
  }

  void mergeAndVerify() {
    assertThat(project.run("merge")).contains("staged lines of " + shop.name() + ".orders");
    assertThat(project.status().findValues("unmerged")).allMatch(lines -> lines.asLong() == 0);
    project.run("verify");
  }

  private void runScript(String name) {
    try (InputStream script = DemoCommand.class.getResourceAsStream(name)) {
      String text =
          new String(script.readAllBytes(), StandardCharsets.UTF_8)
              .replaceAll("(CREATE DATABASE|USE) shop;", "");
      shop.server().runScript(shop.name(), Files.writeString(folder.resolve(name), text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
