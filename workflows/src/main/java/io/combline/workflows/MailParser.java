package io.combline.workflows;

import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.combline.core.ComblineException;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;

/** The stored form of requests and their answers. */
final class MailParser {
  private MailParser() {}

  static ObjectNode write(Letter letter) {
    Request request = letter.request();
    ObjectNode json =
        Document.object()
            .put("selection", letter.selection())
            .put("kind", request.kind().name())
            .put("server", request.server());
    json.set("tableIds", Document.array(request.tableIds(), LongNode::valueOf));
    return json.set(
        "keys", Document.map(request.keys(), keys -> Document.array(keys, Document::texts)));
  }

  static Letter letter(Members json) {
    return new Letter(
        new Request(
            Request.Kind.valueOf(json.text("kind")),
            json.list("tableIds", Members::number),
            json.map("keys", Long::valueOf, keys -> keys.list(Members::texts)),
            json.text("server")),
        json.text("selection"));
  }

  static ObjectNode write(Answer answer) {
    ObjectNode json = Document.object().set("lines", Document.texts(answer.lines()));
    Document.putIfPresent(json, "fault", answer.fault(), fault -> new TextNode(fault.name()));
    return json;
  }

  static Answer answer(Members json) {
    return new Answer(
        json.orNull("fault", fault -> ComblineException.Fault.valueOf(fault.text())),
        json.get("lines").texts());
  }
}
