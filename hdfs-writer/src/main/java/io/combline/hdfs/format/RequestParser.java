package io.combline.hdfs.format;

import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.combline.core.ComblineException;
import io.combline.core.model.Request;
import io.combline.core.model.RequestEnvelope;
import io.combline.core.model.Response;

/** The stored form of requests and their responses. */
public final class RequestParser {
  private RequestParser() {}

  public static ObjectNode write(RequestEnvelope envelope) {
    Request request = envelope.request();
    ObjectNode json =
        Document.object()
            .put("selection", envelope.selection())
            .put("kind", request.kind().name())
            .put("server", request.server());
    json.set("tableIds", Document.array(request.tableIds(), LongNode::valueOf));
    return json.set(
        "keys", Document.map(request.keys(), keys -> Document.array(keys, Document::texts)));
  }

  public static RequestEnvelope request(Members json) {
    return new RequestEnvelope(
        new Request(
            Request.Kind.valueOf(json.text("kind")),
            json.list("tableIds", Members::number),
            json.map("keys", Long::valueOf, keys -> keys.list(Members::texts)),
            json.text("server")),
        json.text("selection"));
  }

  public static ObjectNode write(Response response) {
    ObjectNode json = Document.object().set("lines", Document.texts(response.lines()));
    Document.putIfPresent(json, "fault", response.fault(), fault -> new TextNode(fault.name()));
    return json;
  }

  public static Response response(Members json) {
    return new Response(
        json.orNull("fault", fault -> ComblineException.Fault.valueOf(fault.text())),
        json.get("lines").texts());
  }
}
