package io.combline.cli.demo;

import io.combline.cli.commands.Subcommand;
import io.combline.cli.config.Config;
import io.combline.cli.config.ConfigTemplate;
import io.combline.core.ComblineException;
import io.combline.sandbox.Cluster;
import io.combline.sandbox.Database;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Shows Combline on embedded servers, by running the real commands as a user would type them. */
@Command(
    name = "demo",
    header = "See it all work, on embedded MariaDB, HDFS and Hive.",
    description =
        "Copies a generated shop, streams changes, queries the views, merges, compares both sides"
            + " and exits. It needs no config, and leaves nothing behind.")
public final class DemoCommand extends Subcommand {
  private static final String REVENUE =
      "SELECT state, count(*) AS orders, sum(total) AS revenue FROM main_shop.orders"
          + " GROUP BY state ORDER BY state";
  private static final String BEST_CUSTOMERS =
      "SELECT c.name, c.tier, sum(o.total) AS spent FROM main_shop.customers c"
          + " JOIN main_shop.orders o ON o.customer_id = c.id"
          + " GROUP BY c.name, c.tier ORDER BY spent DESC LIMIT 3";

  @Option(
      names = "--keep",
      description = "Then stay up, following a trickle of changes, and print how to connect.")
  boolean keep;

  @Option(
      names = "--iceberg",
      description = "Feed Iceberg tables in a local folder, with no HDFS and no Hive.")
  boolean iceberg;

  private Path folder = Path.of("");

  @Override
  public Integer call() throws IOException {
    folder = Files.createTempDirectory("combline-demo");
    resources().onClose(() -> PathUtils.deleteDirectory(folder));
    step(
        iceberg
            ? "Starting MariaDB, and filling a shop database"
            : "Starting MariaDB, HDFS and HiveServer2, and filling a shop database");
    Database source = resources().add(Database.mariaDb(folder.resolve("mariadb")));
    source.runScript("", script("shop.sql"));
    Files.writeString(
        config(),
        """
        sources:
          main: {url: %s, user: %s}
        block: {interval: 2s}
        """
            .formatted(ConfigTemplate.quoted(source.jdbcUrl() + "shop"), source.user()));

    List<String> addresses = iceberg ? showIceberg(source) : showHive(source);

    if (keep) {
      stayUp(source, addresses);
    } else {
      step("Done. For your own database: combline init jdbc:mysql://HOST:3306/DATABASE");
    }
    return 0;
  }

  /** Returns the lines that say where the copies are. */
  private List<String> showHive(Database source) throws IOException {
    Cluster cluster = resources().add(Cluster.start(Config.sandboxFolder(config())));
    step("Copying its tables into Parquet");
    combline("sync");
    combline("sql", "-e", REVENUE);

    stream(source);
    combline("sql", "-e", REVENUE);
    combline("sql", "-e", BEST_CUSTOMERS);

    step("Merging the changes into the base");
    combline("merge");

    step("Comparing every row of Hive with MariaDB");
    combline("verify");
    return List.of("Hive:    " + cluster.hiveUrl(), "HDFS:    " + cluster.hdfsUri() + "/combline");
  }

  /** Returns the line that says where the copies are. */
  private List<String> showIceberg(Database source) throws IOException {
    String warehouse = "file:" + folder.resolve("lake");
    Files.writeString(
        config(),
        """
        hive: none
        targets:
          lake: {type: iceberg, catalog: {type: hadoop, warehouse: %s}, interval: 5s}
        """
            .formatted(ConfigTemplate.quoted(warehouse)),
        StandardOpenOption.APPEND);
    step("Copying its tables into Iceberg");
    combline("sync");

    stream(source);

    step("Comparing every row of Iceberg with MariaDB");
    combline("verify");
    return List.of("Iceberg: " + warehouse + " (a Hadoop catalog, with the namespace main_shop)");
  }

  private void stream(Database source) throws IOException {
    step("Streaming 2,000 transactions and a new column from the log");
    source.runScript("shop", script("trade.sql"));
    combline("sync");
    combline("status");
  }

  private void stayUp(Database source, List<String> addresses) throws IOException {
    invocation().markRunsUntilStopped();
    step("Staying up, with a new order every second. Ctrl-C ends it");
    console().say("MariaDB: " + source.jdbcUrl() + "shop (user root, no password)");
    addresses.forEach(console()::say);
    console().say("Try:     combline status -c " + config());
    source.runScript("shop", script("trickle.sql"));
    combline("run");
  }

  private Path config() {
    return folder.resolve("combline.yaml");
  }

  private Path script(String name) throws IOException {
    try (InputStream in = Objects.requireNonNull(DemoCommand.class.getResourceAsStream(name))) {
      Files.copy(in, folder.resolve(name), StandardCopyOption.REPLACE_EXISTING);
    }
    return folder.resolve(name);
  }

  private void step(String title) {
    console().say("\n== " + title);
  }

  private void combline(String... args) {
    console()
        .say(
            Stream.of(args)
                .map(arg -> arg.contains(" ") ? "'" + arg + "'" : arg)
                .collect(Collectors.joining(" ", "\n$ combline ", "")));
    int exitCode =
        parent()
            .executeNested(
                Stream.concat(Stream.of(args), Stream.of("-c", config().toString()))
                    .toArray(String[]::new));
    if (exitCode != 0) {
      throw ComblineException.check("The demo failed at `combline " + args[0] + "`.");
    }
  }
}
