package io.combline.script;

import io.combline.changes.StoredSource;
import io.combline.changes.TargetDefinition;
import io.combline.core.model.Finding;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.Target;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The settings of a target of the type {@code script}.
 *
 * @param command the program and its first arguments
 * @param folder the command's working directory, which is the config's folder
 */
public record ScriptDefinition(
    TargetSettings settings, List<String> command, Path folder, RowFormat format, Duration timeout)
    implements TargetDefinition {
  public ScriptDefinition {
    command = List.copyOf(command);
  }

  /** Only warns, since a script that is missing must not keep the other targets from starting. */
  @Override
  public List<Finding> check() {
    String program = command.get(0);
    if (!isRunnable(program)) {
      return List.of(Finding.warning("There is no program " + program + " to run.", fix()));
    }
    return List.of(
        command.stream()
            .skip(1)
            .limit(1)
            .filter(word -> word.matches("[^-].*\\.(py|sh|js|rb|pl|jar|java)"))
            .filter(script -> !Files.exists(folder.resolve(script)))
            .map(script -> Finding.warning("There is no file " + script + ".", fix()))
            .findFirst()
            .orElse(Finding.ok(program + " is there. It is first run with a batch.")));
  }

  private boolean isRunnable(String program) {
    String path = program.contains("/") ? "" : Objects.toString(System.getenv("PATH"), "");
    return Stream.of(path.split(File.pathSeparator, -1))
        .map(entry -> folder.resolve(entry).resolve(program))
        .anyMatch(file -> Files.isRegularFile(file) && Files.isExecutable(file));
  }

  String fix() {
    return "Write `command` as a list, like [python3, load.py]. Its first word must be on the PATH or be an executable file, and paths start from %s."
        .formatted(folder);
  }

  @Override
  public Target open(String source, StoredSource storage) {
    return new ScriptTarget(this, source, storage);
  }

  /** Leaves out the arguments, which may hold a password. */
  @Override
  public String toString() {
    return settings.name();
  }
}
