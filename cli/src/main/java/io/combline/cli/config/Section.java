package io.combline.cli.config;

import io.combline.core.ComblineException;
import io.combline.core.model.Password;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Reads one YAML mapping of the config. Values stay the text that was typed, so a password such as
 * {@code 0123} is not taken for a number. No error quotes a value unless its parser does.
 */
final class Section {
  private static final Pattern DOTTED_KEY = Pattern.compile("(?s)([\\w-]+)\\.(.+)");

  private final ConfigFile file;
  private final String prefix;
  private final Node node;
  private final Map<String, NodeTuple> entries = new LinkedHashMap<>();
  private final Set<String> dottedSections = new HashSet<>();

  Section(ConfigFile file, String path, Node node) {
    this(file, path, node, false);
  }

  /**
   * @param ofNames whether the keys are names of schemas or tables, which stay as they are typed
   */
  private Section(ConfigFile file, String path, Node node, boolean ofNames) {
    this.file = file;
    this.prefix = path.isEmpty() ? "" : path + ".";
    this.node = node;
    if (node instanceof MappingNode mapping) {
      mapping.getValue().forEach(entry -> add(entry, ofNames));
    } else if (!isBlank(node)) {
      throw error(
          node,
          (path.isEmpty() ? "the file" : path) + " must hold keys with values.",
          "Write each as `key: value`, with a space after the colon.");
    }
  }

  private void add(NodeTuple entry, boolean ofNames) {
    if (!(entry.getKeyNode() instanceof ScalarNode scalar)) {
      throw error(entry.getKeyNode(), "a key must be a word.", "Write it as `key: value`.");
    }
    Matcher dotted = DOTTED_KEY.matcher(scalar.getValue());
    if (ofNames) {
      put(scalar.getValue(), entry);
    } else if (dotted.matches() && !isCutOff(entry)) {
      // The docs write `block.interval` for the key `interval` in the section `block`.
      NodeTuple inner = new NodeTuple(withText(scalar, dotted.group(2)), entry.getValueNode());
      String key = dotted.group(1).toLowerCase(Locale.ROOT);
      dottedSections.add(key);
      put(key, new NodeTuple(scalar, mapping(scalar, List.of(inner))));
    } else {
      // Without a space after the colon, YAML takes the value for part of the key. That value may
      // be a password, so it is cut off before an error can quote it.
      put(scalar.getValue().replaceAll("(?s)([:=]).*", "$1…").toLowerCase(Locale.ROOT), entry);
    }
  }

  private void put(String key, NodeTuple entry) {
    NodeTuple earlier = entries.put(key, entry);
    if (earlier == null) {
      return;
    }
    if (!dottedSections.contains(key)
        || !(earlier.getValueNode() instanceof MappingNode first)
        || !(entry.getValueNode() instanceof MappingNode second)) {
      throw error(entry.getKeyNode(), prefix + key + " is given twice.", "Remove one of them.");
    }
    List<NodeTuple> both =
        Stream.concat(first.getValue().stream(), second.getValue().stream()).toList();
    entries.put(key, new NodeTuple(earlier.getKeyNode(), mapping(first, both)));
  }

  private static Node mapping(Node at, List<NodeTuple> entries) {
    return new MappingNode(
        Tag.MAP, true, entries, FlowStyle.AUTO, at.getStartMark(), at.getEndMark());
  }

  private static Node withText(ScalarNode like, String text) {
    return new ScalarNode(
        like.getTag(), true, text, like.getScalarStyle(), like.getStartMark(), like.getEndMark());
  }

  /** Whether an entry is what a comma has cut off the value before it, as in {@code {a: b, c}}. */
  private boolean isCutOff(NodeTuple entry) {
    return node instanceof MappingNode mapping
        && mapping.getFlowStyle() == FlowStyle.FLOW
        && isBlank(entry.getValueNode())
        && entry.getKeyNode() instanceof ScalarNode key
        && !key.getValue().contains(":")
        && file.typedAfter(key).matches("\\s*([,}].*)?");
  }

  private static boolean isBlank(Node node) {
    return node instanceof ScalarNode scalar && scalar.isPlain() && scalar.getValue().isEmpty();
  }

  /** Throws if the section has a key that is not among these. */
  Section allow(String... known) {
    entries.forEach(
        (key, entry) -> {
          if (List.of(known).contains(key)) {
            return;
          }
          if (isCutOff(entry)) {
            // The key is not quoted, since it may be the end of a password.
            throw errorAt(
                key,
                "a key has no value. Between { and }, a comma ends a value and starts the next key.",
                "Put a list in [ ], and any other value that has a comma in quotes.");
          }
          throw errorAt(
              key,
              "unknown key " + prefix + key + ".",
              "%sThe keys here are %s."
                  .formatted(Typos.didYouMean(key, List.of(known)), String.join(", ", known)));
        });
    return this;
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
    return new Section(file, prefix + key, valueOrEmpty(key));
  }

  /**
   * Does as {@link #section}, but keeps the letter case of the keys, which are names of schemas or
   * tables.
   */
  Section caseSensitiveSection(String key) {
    return new Section(file, prefix + key, valueOrEmpty(key), true);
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

  /** Throws if a secret was not read as its author meant it. */
  Section checkSecret(String key) {
    NodeTuple entry = entries.get(key);
    if (entry != null && entry.getValueNode() instanceof ScalarNode value) {
      MisreadSecrets.find(value, file.typedAfter(entry.getKeyNode()), file.environment())
          .ifPresent(
              mistake -> {
                throw errorAt(key, prefix + key + " " + mistake.cause(), mistake.fix());
              });
    }
    return this;
  }

  /** Reads a password. One that is all in a file follows the changes of that file. */
  Optional<Password> password(String key) {
    return checkSecret(key)
        .value(key)
        .map(
            value ->
                expanded(
                    key,
                    value,
                    typed ->
                        file.soleFile(typed)
                            .<Password>map(FilePassword::new)
                            .orElseGet(() -> Password.of(file.expand(typed)))));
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
    return value(key).map(value -> parse(key, value, text(key, value), parser));
  }

  /** Parses each item of a list, which may also be one value with commas between its items. */
  <T> List<T> list(String key, Function<String, T> parser) {
    return value(key).stream()
        .flatMap(
            value ->
                value instanceof SequenceNode list
                    ? list.getValue().stream()
                        .map(item -> parse(key, item, text(key, item), parser))
                    : Stream.of(text(key, value).split(",\\h*"))
                        .map(item -> parse(key, value, item, parser)))
        .toList();
  }

  private <T> T parse(String key, Node value, String text, Function<String, T> parser) {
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
    return expanded(key, value, file::expand);
  }

  private <T> T expanded(String key, Node value, Function<String, T> expansion) {
    if (!(value instanceof ScalarNode scalar)) {
      throw error(
          value,
          prefix + key + " must be a single value.",
          "If it starts with [ or {, put it in quotes.");
    }
    try {
      return expansion.apply(scalar.getValue());
    } catch (ComblineException e) {
      throw ComblineException.user(where(value) + prefix + key + " " + e.getMessage());
    }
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
        + file.path()
        + at.getStartMark().map(mark -> ", line " + (mark.getLine() + 1)).orElse("")
        + ": ";
  }
}
