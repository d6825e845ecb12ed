package io.combline.extractor.mysql.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.stream.Stream;

/** Writes the event in which a server would log a statement. */
public final class QueryEvents {
  /** The id of utf8mb4_general_ci, the collation of every statement's session. */
  public static final short COLLATION = 45;

  private static final Map<String, Integer> MODE_BITS =
      Map.of(
          "REAL_AS_FLOAT",
          0,
          "ANSI_QUOTES",
          2,
          "NO_BACKSLASH_ESCAPES",
          20,
          "STRICT_TRANS_TABLES",
          21,
          "PAD_CHAR_TO_FULL_LENGTH",
          31);

  private QueryEvents() {}

  /**
   * @param sqlMode the names of the session's modes, with commas between them
   */
  public static QueryEvent of(String database, String sqlMode, String sql) {
    long modes =
        Stream.of(sqlMode.split(",", -1))
            .filter(name -> !name.isEmpty())
            .mapToLong(name -> 1L << MODE_BITS.get(name))
            .sum();
    ByteBuffer settings = littleEndian(27);
    settings.put((byte) 1).putLong(modes);
    settings.put((byte) 4).putShort(COLLATION).putShort(COLLATION).putShort(COLLATION);
    // The session has explicit_defaults_for_timestamp, and the statement has an XID.
    settings.put((byte) 16).put((byte) 1).put((byte) 17).putLong(1);

    byte[] text = (database + '\0' + sql).getBytes(UTF_8);
    ByteBuffer bytes = littleEndian(Event.HEADER_BYTES + 13 + settings.limit() + text.length);
    bytes.put(4, (byte) 2).position(Event.HEADER_BYTES + 8);
    bytes.put((byte) database.length()).putShort((short) 0).putShort((short) settings.limit());
    bytes.put(settings.array()).put(text);
    Event event = new Event();
    event.reset(bytes.array(), 0, bytes.limit());
    return new QueryEvent(event);
  }

  private static ByteBuffer littleEndian(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}
