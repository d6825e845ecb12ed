package io.combline.cli.config;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/**
 * Finds a secret that does not say what its author meant. The login would fail with no hint of why,
 * since no message may show the secret.
 */
final class MisreadSecrets {
  private static final String QUOTE_IT = "Put it in single quotes";

  /** The cause completes a sentence that starts with the secret's key. */
  record Mistake(String cause, String fix) {}

  private MisreadSecrets() {}

  /**
   * @param typed the rest of the line after the key's colon
   */
  static Optional<Mistake> find(ScalarNode value, String typed, Map<String, String> environment) {
    String text = value.getValue();
    if (value.isPlain() && text.isEmpty() && typed.matches("[!&].*")) {
      return Optional.of(
          new Mistake(
              "starts with ! or &, so YAML takes it for a tag or an anchor.", QUOTE_IT + "."));
    }
    // People put a space after the # of a comment, and a password seldom has one there.
    if (value.isPlain()
        && !text.contains("${")
        && typed.matches(Pattern.quote(text) + "\\s*#\\S.*")) {
      return Optional.of(
          new Mistake(
              "has a # that YAML takes for the start of a comment.",
              QUOTE_IT + ". If that is a comment, put a space after the #."));
    }
    if (value.getScalarStyle() != ScalarStyle.SINGLE_QUOTED
        && text.startsWith("$")
        && (text.matches("\\$[A-Z_][A-Z0-9_]*") || environment.containsKey(text.substring(1)))) {
      return Optional.of(
          new Mistake(
              "is written like $NAME, but a variable needs braces.",
              "Write it like ${NAME}. If that is the secret itself, put it in single quotes."));
    }
    return Optional.empty();
  }
}
