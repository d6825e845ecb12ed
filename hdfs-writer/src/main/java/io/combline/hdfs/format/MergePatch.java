package io.combline.hdfs.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;

/** The JSON merge patches of RFC 7386, in which null removes a member. */
final class MergePatch {
  private MergePatch() {}

  /** Returns the patch that turns one object into another. */
  static ObjectNode difference(ObjectNode before, ObjectNode after) {
    ObjectNode patch = Document.object();
    before
        .fieldNames()
        .forEachRemaining(
            name -> {
              if (!after.has(name)) {
                patch.putNull(name);
              }
            });
    for (Map.Entry<String, JsonNode> member : after.properties()) {
      JsonNode old = before.get(member.getKey());
      if (!member.getValue().equals(old)) {
        patch.set(
            member.getKey(),
            old instanceof ObjectNode from && member.getValue() instanceof ObjectNode to
                ? difference(from, to)
                : member.getValue());
      }
    }
    return patch;
  }

  static void apply(JsonNode patch, ObjectNode target) {
    for (Map.Entry<String, JsonNode> member : patch.properties()) {
      JsonNode change = member.getValue();
      if (change.isNull()) {
        target.remove(member.getKey());
      } else if (change.isObject() && target.get(member.getKey()) instanceof ObjectNode inner) {
        apply(change, inner);
      } else {
        target.set(member.getKey(), change.deepCopy());
      }
    }
  }
}
