package io.combline.hdfs.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.MergePlan;

/** The stored form of a merge that has been handed to Oozie. */
public final class MergePlanParser {
  private MergePlanParser() {}

  public static ObjectNode write(MergePlan plan) {
    ObjectNode json = Document.object().put("tableId", plan.tableId());
    json.set("input", FileSetParser.write(plan.input(), null));
    json.put("throughSegment", plan.throughSegment())
        .put("throughSeqno", plan.throughSeqno())
        .put("newPart", plan.newPart());
    return json.set("fences", Document.array(plan.splitPoints(), Document::texts));
  }

  public static MergePlan plan(Members json) {
    return new MergePlan(
        json.number("tableId"),
        FileSetParser.fileSet(json.get("input")),
        json.number("throughSegment"),
        json.number("throughSeqno"),
        json.number("newPart"),
        json.list("fences", Members::texts));
  }
}
