package io.combline.hdfs.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.combline.core.ComblineException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A stored JSON object whose first member is {@code format}, and whose last is the {@code checksum}
 * of all the bytes before it. Documents of format 1 have no checksum.
 */
public final class Document {
  public static final int FORMAT = 2;

  private static final JsonMapper MAPPER = new JsonMapper();
  private static final int TRAILER_BYTES = trailer(new byte[0], 0).length;

  private Document() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static byte[] write(ObjectNode members) {
    try {
      byte[] whole = MAPPER.writeValueAsBytes(object().put("format", FORMAT).setAll(members));
      int open = whole.length - 1;
      byte[] bytes = Arrays.copyOf(whole, open + TRAILER_BYTES);
      System.arraycopy(trailer(whole, open), 0, bytes, open, TRAILER_BYTES);
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Parses a document. The result is empty if it is truncated or altered.
   *
   * @param path names the document in the error, should its format be newer than ours
   */
  public static <T> Optional<T> read(byte[] bytes, String path, Function<Members, T> parser) {
    try {
      JsonNode tree = MAPPER.readTree(bytes);
      int format = tree.path("format").asInt(1);
      if (format > FORMAT) {
        throw ComblineException.user(
            "Cannot open %s: it has storage format %d, and this Combline knows %d.\nUpgrade Combline."
                .formatted(path, format, FORMAT));
      }
      boolean intact = (format == 1 && !tree.has("checksum")) || hasItsChecksum(bytes);
      return intact ? Optional.of(parser.apply(new Members(tree))) : Optional.empty();
    } catch (IOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static boolean hasItsChecksum(byte[] bytes) {
    int body = bytes.length - TRAILER_BYTES;
    return body > 0
        && Arrays.equals(bytes, body, bytes.length, trailer(bytes, body), 0, TRAILER_BYTES);
  }

  private static byte[] trailer(byte[] body, int length) {
    CRC32C checksum = new CRC32C();
    checksum.update(body, 0, length);
    return (",\"checksum\":\"" + HexFormat.of().toHexDigits((int) checksum.getValue()) + "\"}")
        .getBytes(StandardCharsets.US_ASCII);
  }

  /** Leaves the member out if the value is null, since in a merge patch null removes a member. */
  public static <T> void putIfPresent(
      ObjectNode object, String key, @Nullable T value, Function<T, JsonNode> writer) {
    if (value != null) {
      object.set(key, writer.apply(value));
    }
  }

  public static void putIfPresent(ObjectNode object, String key, @Nullable String text) {
    putIfPresent(object, key, text, TextNode::new);
  }

  public static <T> ArrayNode array(Collection<T> values, Function<T, JsonNode> writer) {
    return MAPPER.createArrayNode().addAll(values.stream().map(writer).toList());
  }

  public static ArrayNode texts(Collection<String> values) {
    return array(values, TextNode::new);
  }

  /** Writes a map in the order of its keys, so that equal maps have equal text. */
  public static <K, V> ObjectNode map(Map<K, V> values, Function<V, JsonNode> writer) {
    ObjectNode object = object();
    new TreeMap<>(values).forEach((key, value) -> object.set(key.toString(), writer.apply(value)));
    return object;
  }
}
