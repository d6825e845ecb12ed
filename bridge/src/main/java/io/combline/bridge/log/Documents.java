package io.combline.bridge.log;

import io.debezium.document.Document;
import io.debezium.document.DocumentReader;
import io.debezium.document.DocumentWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Converts Debezium's JSON documents. */
final class Documents {
  private Documents() {}

  static Document parse(String json) {
    try {
      return DocumentReader.defaultReader().read(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The text is one line. */
  static String text(Document document) {
    try {
      return DocumentWriter.defaultWriter().write(document);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Document of(Map<String, ?> values) {
    Document document = Document.create();
    new TreeMap<>(values).forEach(document::set);
    return document;
  }

  /** Leaves out the nulls. */
  static Map<String, Object> toMap(Document document) {
    Map<String, Object> values = new HashMap<>();
    for (Document.Field field : document) {
      if (!field.getValue().isNull()) {
        values.put(field.getName().toString(), field.getValue().asObject());
      }
    }
    return values;
  }
}
