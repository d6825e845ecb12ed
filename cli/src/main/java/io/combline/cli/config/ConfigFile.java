package io.combline.cli.config;

import io.combline.core.ComblineException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.nodes.Node;

/** The config file that is being read: its text, and the variables and files that it refers to. */
final class ConfigFile {
  private static final String VARIABLE = "\\$\\{(\\w+)(?::-([^}]*))?}";

  /** A path may hold variables. {@code ${file:-text}} is the variable "file" with a default. */
  private static final Pattern FILE = Pattern.compile("\\$\\{file:(?!-)((?:\\$\\{[^}]*}|[^}])+)}");

  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\$\\{|" + VARIABLE + "|" + FILE.pattern());

  private final Path path;
  private final List<String> lines;
  private final Map<String, String> environment;
  private final Set<Path> valueFiles = new LinkedHashSet<>();

  ConfigFile(Path path, String text, Map<String, String> environment) {
    this.path = path;
    this.lines = text.lines().toList();
    this.environment = environment;
  }

  Path path() {
    return path;
  }

  Map<String, String> environment() {
    return environment;
  }

  /** Returns the files whose text {@link #expand} has put into values. */
  List<Path> valueFiles() {
    return List.copyOf(valueFiles);
  }

  /**
   * Replaces each reference to a variable or a file. The message of a failure completes a sentence
   * that starts with the value's key.
   */
  String expand(String value) {
    return REFERENCE.matcher(value).replaceAll(match -> Matcher.quoteReplacement(resolve(match)));
  }

  private String resolve(MatchResult match) {
    if (match.group(3) != null) {
      Path file = locate(match.group(3));
      valueFiles.add(file);
      return ValueFile.read(file);
    }
    String name = match.group(1);
    return name == null
        ? "${"
        : Optional.ofNullable(environment.get(name))
            .or(() -> Optional.ofNullable(match.group(2)))
            .orElseThrow(
                () ->
                    ComblineException.user(
                        "uses ${%1$s}, which is not set.\nSet it in the environment: export %1$s=…"
                            .formatted(name)));
  }

  /** Returns the file, if the value is nothing but a reference to one. */
  Optional<Path> soleFile(String value) {
    Matcher reference = FILE.matcher(value);
    return reference.matches() ? Optional.of(locate(reference.group(1))) : Optional.empty();
  }

  private Path locate(String typed) {
    return path.toAbsolutePath().resolveSibling(expand(typed).strip());
  }

  /** Returns what was typed after a key and its colon, up to the end of that line. */
  String typedAfter(Node key) {
    return key.getEndMark()
        .filter(end -> end.getLine() < lines.size())
        .map(
            end -> {
              String line = lines.get(end.getLine());
              return line.substring(line.offsetByCodePoints(0, end.getColumn()))
                  .replaceFirst("^\\s*:\\s*", "");
            })
        .orElse("");
  }
}
