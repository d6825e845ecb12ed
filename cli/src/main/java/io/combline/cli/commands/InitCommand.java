package io.combline.cli.commands;

import io.combline.cli.config.ConfigTemplate;
import io.combline.core.ComblineException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    header = "Write a commented config for a source.",
    description = "It connects to nothing, writes no password and never overwrites a file.",
    footer = "%nExample:%n  combline init jdbc:mysql://db1:3306/shop")
public final class InitCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "The source's account. Default: combline")
  Optional<String> user = Optional.empty();

  @Parameters(
      paramLabel = "URL",
      description =
          "The source's URL, such as mysql://db1/shop, postgres://db1/shop or a JDBC URL.")
  String url = "";

  @Override
  public Integer call() {
    String text = ConfigTemplate.render(url.strip(), user);
    try {
      Files.writeString(config.file, text, StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      throw ComblineException.user(
          "Cannot write " + config.file + ": it exists.\nEdit it, or name another with -c FILE.");
    } catch (IOException e) {
      throw ComblineException.user(
          "Cannot write %s: its folder is missing or not writable.\nName another with -c FILE."
              .formatted(config.file));
    }
    console()
        .say(
            "Wrote %s. Next: export %s=…, then `combline check` and `combline sync`."
                .formatted(config.file, ConfigTemplate.PASSWORD_VARIABLE));
    return 0;
  }
}
