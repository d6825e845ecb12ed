package io.combline.cli.commands;

import io.combline.cli.config.Config;
import io.combline.core.ComblineException;
import io.combline.sandbox.Cluster;
import io.combline.sandbox.Oozie;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "sandbox",
    header = "Run a local HDFS and HiveServer2, until stopped.",
    description =
        "Both listen on loopback only, and keep their data over a restart. Prints a line that"
            + " starts with Ready. Commands whose config has no cluster use this one while it runs.")
public final class SandboxCommand extends Subcommand {
  private static final int LOWEST_PORT = 1024;
  private static final int HIGHEST_PORT = 65_526;

  @Mixin ConfigOption config = new ConfigOption();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the data lives. Default: .combline beside the config")
  Optional<Path> dir = Optional.empty();

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description =
          "HiveServer2's port. HDFS takes the next, and up to eight more may be used."
              + " Default: the folder's last, else a free one")
  Optional<Integer> port = Optional.empty();

  @Option(
      names = "--oozie",
      description =
          "Also run Oozie and YARN, on the ten ports after those if they are free."
              + " Oozie forgets its jobs when it ends.")
  boolean oozie;

  @Override
  public Integer call() throws InterruptedException {
    if (port.filter(number -> number < LOWEST_PORT || number > HIGHEST_PORT).isPresent()) {
      throw ComblineException.user(
          "Invalid port %d.\nChoose one from %d to %d."
              .formatted(port.get(), LOWEST_PORT, HIGHEST_PORT));
    }
    invocation().markRunsUntilStopped();
    Path folder = dir.orElseGet(() -> Config.sandboxFolder(config.file));
    Cluster cluster =
        resources()
            .add(port.isPresent() ? Cluster.start(folder, port.get()) : Cluster.start(folder));
    String more = oozie ? " and Oozie at " + resources().add(Oozie.start(cluster)).url() : "";
    console()
        .say("Ready: Hive at " + cluster.hiveUrl() + " and HDFS at " + cluster.hdfsUri() + more);
    cluster.waitFor();
    throw ComblineException.outside("The sandbox has ended. Its log is " + cluster.log(), null);
  }
}
