package io.combline.iceberg.table;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.ComblineException;
import java.io.IOException;

/** Writes and reads the records that Combline keeps as JSON in its tables. */
public final class Documents {
  private static final String FORMAT_KEY = "format";
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private Documents() {}

  public static String toJson(Record document) {
    return JSON.<ObjectNode>valueToTree(document).put(FORMAT_KEY, FORMAT).toString();
  }

  /**
   * @param place names where the text was found, for an error
   */
  public static <T> T fromJson(String text, Class<T> type, Object place) {
    try {
      if (JSON.readTree(text) instanceof ObjectNode document
          && document.path(FORMAT_KEY).asInt() == FORMAT) {
        document.remove(FORMAT_KEY);
        return JSON.readerFor(type)
            .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .readValue(document);
      }
    } catch (IOException e) {
      throw unreadable(place);
    }
    throw unreadable(place);
  }

  private static ComblineException unreadable(Object place) {
    return ComblineException.check(
        "Combline's record in %s was edited, or is from a newer release.\nDrop that table, and Combline makes it again."
            .formatted(place));
  }
}
