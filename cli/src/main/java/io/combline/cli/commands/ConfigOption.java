package io.combline.cli.commands;

import io.combline.cli.config.Config;
import io.combline.cli.process.Invocation;
import io.combline.cli.wiring.Services;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The {@code --config} option, which most commands share. */
final class ConfigOption {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The config. Default: combline.yaml")
  Path file = Path.of("combline.yaml");

  Services open(Invocation invocation) {
    return new Services(Config.load(file, invocation.console().environment()), invocation);
  }
}
