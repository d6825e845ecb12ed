package io.combline.cli.config;

import io.combline.core.ComblineException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * Reads one YAML mapping of the config. Values stay the text that was typed, so a password such as
 * {@code 0123} is not taken for a number. No error quotes a value unless its parser does.
 */
final class Section {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\$\\{|\\$\\{(\\w+)(?::-([^}]*))?}");

  /** The file's name for errors, and the environment for its variables. */
  record FileContext(String file, Map<String, String> environment) {}

  private final FileContext context;
  private final String prefix;
  private final Node node;
  private final Map<String, NodeTuple> entries = new LinkedHashMap<>();

  Section(FileContext context, String path, Node node) {
    // Without a space after the colon, YAML takes the value for part of the key. That value may
    // be a password, so it is cut off before an error can quote it.
    this(
        context, path, node, key -> key.replaceAll("(?s)([:=]).*", "$1…").toLowerCase(Locale.ROOT));
  }

  private Section(FileContext context, String path, Node node, UnaryOperator<String> spelling) {
    this.context = context;
    this.prefix = path.isEmpty() ? "" : path + ".";
    this.node = node;
    if (node instanceof MappingNode mapping) {
      mapping.getValue().forEach(entry -> add(entry, spelling));
    } else if (!isBlank(node)) {
      throw error(
          node,
          (path.isEmpty() ? "the file" : path) + " must hold keys with values.",
          "Write each as `key: value`, with a space after the colon.");
    }
  }

  private void add(NodeTuple entry, UnaryOperator<String> spelling) {
    if (!(entry.getKeyNode() instanceof ScalarNode scalar)) {
      throw error(entry.getKeyNode(), "a key must be a word.", "Write it as `key: value`.");
    }
    String key = spelling.apply(scalar.getValue());
    if (entries.put(key, entry) != null) {
      throw error(scalar, prefix + key + " is given twice.", "Remove one of them.");
    }
  }

  private static boolean isBlank(Node node) {
    return node instanceof ScalarNode scalar && scalar.isPlain() && scalar.getValue().isEmpty();
  }

  /** Throws if the section has a key that is not among these. */
  Section allow(String... known) {
    for (String key : keys()) {
      if (!List.of(known).contains(key)) {
        throw errorAt(key, "unknown key " + prefix + key + ".", suggestion(key, List.of(known)));
      }
    }
    return this;
  }

  private static String suggestion(String key, List<String> known) {
    Function<String, Integer> distance =
        other -> LevenshteinDistance.getDefaultInstance().apply(key, other);
    return known.stream()
            .min(Comparator.comparing(distance))
            .filter(nearest -> distance.apply(nearest) <= 2)
            .map(nearest -> "Did you mean " + nearest + "? ")
            .orElse("")
        + "The keys here are "
        + String.join(", ", known)
        + ".";
  }

  List<String> keys() {
    return List.copyOf(entries.keySet());
  }

  boolean has(String key) {
    return value(key).isPresent();
  }

  boolean isSection(String key) {
    return value(key).filter(MappingNode.class::isInstance).isPresent();
  }

  /** Returns a nested section, which is empty if the key is absent. */
  Section section(String key) {
    return new Section(context, prefix + key, valueOrEmpty(key));
  }

  /**
   * Does as {@link #section}, but keeps the letter case of the keys, which are names of schemas or
   * tables.
   */
  Section caseSensitiveSection(String key) {
    return new Section(context, prefix + key, valueOrEmpty(key), UnaryOperator.identity());
  }

  private Node valueOrEmpty(String key) {
    NodeTuple entry = entries.get(key);
    return entry == null
        ? new MappingNode(node.getTag(), List.of(), FlowStyle.AUTO)
        : entry.getValueNode();
  }

  Optional<String> text(String key) {
    return value(key).map(value -> text(key, value));
  }

  String required(String key, String example) {
    return text(key)
        .filter(text -> !text.isBlank())
        .orElseThrow(
            () ->
                errorAt(key, prefix + key + " is missing.", "Add `" + key + ": " + example + "`."));
  }

  /**
   * Parses a value. If the parser throws a {@link ComblineException}, the file, line and key are
   * put before its message.
   */
  <T> Optional<T> parsed(String key, Function<String, T> parser) {
    return value(key).map(value -> parse(key, value, parser));
  }

  /** Parses each item of a list. A single value counts as a list of one. */
  <T> List<T> list(String key, Function<String, T> parser) {
    return value(key).stream()
        .flatMap(
            value ->
                (value instanceof SequenceNode list ? list.getValue() : List.of(value)).stream())
        .map(item -> parse(key, item, parser))
        .toList();
  }

  private <T> T parse(String key, Node value, Function<String, T> parser) {
    String text = text(key, value);
    try {
      return parser.apply(text.strip());
    } catch (ComblineException e) {
      throw ComblineException.user(where(value) + prefix + key + ": " + e.getMessage());
    }
  }

  private Optional<Node> value(String key) {
    return Optional.ofNullable(entries.get(key))
        .map(NodeTuple::getValueNode)
        .filter(value -> !isBlank(value));
  }

  private String text(String key, Node value) {
    if (!(value instanceof ScalarNode scalar)) {
      throw error(
          value,
          prefix + key + " must be a single value.",
          "If it starts with [ or {, put it in quotes.");
    }
    return VARIABLE
        .matcher(scalar.getValue())
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    match.group(1) == null
                        ? "${"
                        : variable(match.group(1))
                            .or(() -> Optional.ofNullable(match.group(2)))
                            .orElseThrow(() -> unset(key, value, match.group(1)))));
  }

  private Optional<String> variable(String name) {
    return Optional.ofNullable(context.environment().get(name));
  }

  private ComblineException unset(String key, Node value, String name) {
    return error(
        value,
        "%s%s uses ${%s}, which is not set.".formatted(prefix, key, name),
        "Set it in the environment: export " + name + "=…");
  }

  ComblineException errorAt(String key, String cause, String fix) {
    NodeTuple entry = entries.get(key);
    return error(entry == null ? node : entry.getKeyNode(), cause, fix);
  }

  private ComblineException error(Node at, String cause, String fix) {
    return ComblineException.user(where(at) + cause + "\n" + fix);
  }

  private String where(Node at) {
    return "Invalid config "
        + context.file()
        + at.getStartMark().map(mark -> ", line " + (mark.getLine() + 1)).orElse("")
        + ": ";
  }
}
