package io.combline.cli.config;

import io.combline.core.ComblineException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses a file, with errors that quote none of it, since any line may hold a password. */
final class YamlFile {
  private static final String WRITE_ONE = "Write one with `combline init URL`";

  /** Text from a web page has these in its indentation, or after a key's colon. */
  private static final Pattern NO_BREAK_SPACE = Pattern.compile("(?m)^ *(?:[\\w.]+:)?\\xa0");

  private YamlFile() {}

  static String read(Path file) {
    try (Reader in = new YamlUnicodeReader(Files.newInputStream(file))) {
      StringWriter text = new StringWriter();
      in.transferTo(text);
      return text.toString();
    } catch (NoSuchFileException e) {
      throw ComblineException.user(
          "There is no config " + file + ".\n" + WRITE_ONE + ", or name yours with -c FILE.");
    } catch (CharacterCodingException e) {
      throw ComblineException.user(
          "Cannot read the config " + file + ": it is not UTF-8.\nSave it as UTF-8.");
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  static Node parse(Path file, String text) {
    Matcher space = NO_BREAK_SPACE.matcher(text);
    if (space.find()) {
      throw ComblineException.user(
          "Invalid config %s, line %d: it has a no-break space, which YAML takes for a letter.\nType the line's spaces again."
              .formatted(file, text.substring(0, space.end()).lines().count()));
    }
    try {
      return new Compose(LoadSettings.builder().setSchema(new CoreSchema()).build())
          .composeString(text)
          .orElseThrow(
              () ->
                  ComblineException.user("The config " + file + " is empty.\n" + WRITE_ONE + "."));
    } catch (MarkedYamlEngineException e) {
      throw ComblineException.user(
          """
          Invalid config %s%s: %s.
          Indent with spaces, and put quotes around a value that has any of * & ! @ %% # : { [\
          """
              .formatted(
                  file,
                  e.getProblemMark().map(mark -> ", line " + (mark.getLine() + 1)).orElse(""),
                  e.getProblem()
                      .replaceFirst("(?s)(?<=alias|tag handle) .*|,? but (found|got).*", "")));
    } catch (YamlEngineException e) {
      throw unreadable(file, e);
    }
  }

  private static ComblineException unreadable(Path file, Exception e) {
    return ComblineException.user(
        "Cannot read the config %s: %s\nName a readable YAML file with -c FILE."
            .formatted(file, e.getMessage()));
  }
}
