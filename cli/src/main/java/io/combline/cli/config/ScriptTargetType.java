package io.combline.cli.config;

import io.combline.changes.TargetDefinition;
import io.combline.core.ComblineException;
import io.combline.core.model.TargetSettings;
import io.combline.script.RowFormat;
import io.combline.script.ScriptDefinition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Reads the keys of a user's own load script. */
final class ScriptTargetType implements TargetType {
  @Override
  public String name() {
    return "script";
  }

  @Override
  public List<String> keys() {
    return List.of("command", "format", "timeout");
  }

  @Override
  public TargetDefinition read(Section target, TargetSettings settings, Path file) {
    List<String> command = target.list("command", word -> word);
    if (command.isEmpty() || command.get(0).isEmpty()) {
      throw target.errorAt(
          "command",
          "targets." + settings.name() + ".command is missing.",
          "Add `command: [python3, load.py]`.");
    }
    return new ScriptDefinition(
        settings,
        command,
        file.toAbsolutePath().resolveSibling(".").normalize(),
        target.parsed("format", ScriptTargetType::format).orElse(RowFormat.CSV),
        target.parsed("timeout", ConfigValues::positiveDuration).orElse(Duration.ofHours(1)));
  }

  private static RowFormat format(String typed) {
    return Stream.of(RowFormat.values())
        .filter(format -> format.name().equalsIgnoreCase(typed))
        .findFirst()
        .orElseThrow(
            () -> ComblineException.user("'" + typed + "' is not a format.\nUse csv or avro."));
  }
}
