package io.combline.extractor.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.extractor.mysql.event.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Applies MySQL's partial JSON updates to the document that the row had before. */
public final class JsonPatch {
  private static final int REPLACE = 0;
  private static final int INSERT = 1;
  private static final int REMOVE = 2;
  private static final Pattern LEG =
      Pattern.compile(
          "\\G(?:\\[(?:(?<index>\\d{1,9})|last(?: ?- ?(?<back>\\d{1,9}))?)]"
              + "|\\.(?:\"(?<quoted>(?:[^\"\\\\]++|\\\\.)*+)\"|(?<plain>[^.\\[\"*]+)))");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)");

  /** The order of an object's members. */
  private static final Comparator<byte[]> KEY_ORDER =
      Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

  private JsonPatch() {}

  /** Returns the new document's text, or empty if a change does not fit the document. */
  public static Optional<byte[]> apply(Bytes document, Bytes changes) {
    Node root = new Node(BinaryJson.of(document));
    while (changes.hasMore()) {
      int operation = changes.u8();
      String path = changes.text(changes.packed());
      Node value =
          operation == REMOVE ? root : new Node(BinaryJson.of(changes.slice(changes.packed())));
      if (operation > REMOVE || !change(root, path, operation, value)) {
        return Optional.empty();
      }
    }
    ValueBuffer out = new ValueBuffer();
    root.print(out);
    return Optional.of(out.flushString().getBytes(UTF_8));
  }

  private static boolean change(Node root, String path, int operation, Node value) {
    Matcher leg = LEG.matcher(path).region(Math.min(1, path.length()), path.length());
    Node node = root;
    while (leg.find()) {
      String name =
          leg.group("quoted") == null ? leg.group("plain") : unescape(leg.group("quoted"));
      if (!node.open() || node.stored.isObject() != (name != null)) {
        return false;
      }
      byte[] key = name == null ? null : name.getBytes(UTF_8);
      int index =
          key == null
              ? index(leg, node.values.size())
              : Collections.binarySearch(node.keys, key, KEY_ORDER);
      boolean exists = index >= 0 && index < node.values.size();
      boolean last = leg.end() == path.length();
      if (last && operation == INSERT) {
        return node.insert(index, key, value);
      }
      if (!exists) {
        return false;
      }
      if (last) {
        node.replace(index, operation == REPLACE ? value : null);
        return true;
      }
      node = node.values.get(index);
    }
    return false;
  }

  private static int index(Matcher leg, int size) {
    return leg.group("index") != null
        ? Integer.parseInt(leg.group("index"))
        : size - 1 - Integer.parseInt(Objects.requireNonNullElse(leg.group("back"), "0"));
  }

  private static String unescape(String quoted) {
    return ESCAPE
        .matcher(quoted)
        .replaceAll(
            escape -> {
              String code = escape.group(1);
              int letter = "bfnrt".indexOf(code);
              return Matcher.quoteReplacement(
                  code.length() == 5
                      ? Character.toString(Integer.parseInt(code.substring(1), 16))
                      : letter < 0 ? code : "\b\f\n\r\t".substring(letter, letter + 1));
            });
  }

  /** A JSON value whose members are parsed only if a change's path goes through it. */
  private static final class Node {
    private final BinaryJson stored;
    private final List<byte[]> keys = new ArrayList<>();
    private final List<Node> values = new ArrayList<>();
    private boolean opened;

    Node(BinaryJson stored) {
      this.stored = stored;
    }

    boolean open() {
      if (!opened && stored.isContainer()) {
        opened = true;
        for (long i = 0; i < stored.size(); i++) {
          if (stored.isObject()) {
            keys.add(stored.key(i).takeRest());
          }
          values.add(new Node(stored.value(i)));
        }
      }
      return opened;
    }

    /**
     * @param index a position in an array, or the result of a binary search of an object's keys
     */
    boolean insert(int index, byte @Nullable [] key, Node value) {
      if (key == null) {
        values.add(Math.max(0, Math.min(index, values.size())), value);
      } else if (index < 0) {
        keys.add(-index - 1, key);
        values.add(-index - 1, value);
      }
      return key == null || index < 0;
    }

    void replace(int index, @Nullable Node value) {
      if (value != null) {
        values.set(index, value);
        return;
      }
      values.remove(index);
      if (stored.isObject()) {
        keys.remove(index);
      }
    }

    void print(ValueBuffer out) {
      if (!opened) {
        stored.print(out);
        return;
      }
      out.put(stored.isObject() ? '{' : '[');
      for (int i = 0; i < values.size(); i++) {
        JsonText.separate(i, stored.isObject() ? new Bytes(keys.get(i)) : null, out);
        values.get(i).print(out);
      }
      out.put(stored.isObject() ? '}' : ']');
    }
  }
}
