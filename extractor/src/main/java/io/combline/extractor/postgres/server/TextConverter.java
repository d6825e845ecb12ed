package io.combline.extractor.postgres.server;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Converts text from a database's encoding to UTF-8. The server would do that itself, but it fails
 * a whole statement or stream on one character that UTF-8 lacks. The server is asked once for each
 * character, so the result is the same as in a copy.
 */
public final class TextConverter {
  /** Comes before each byte that {@link #name} spells out. */
  public static final String ESCAPE = "\\x";

  private static final byte[] UNCONVERTIBLE = new byte[0];

  /** In the EUC encodings, these two bytes start a character of another character set. */
  private static final byte SINGLE_SHIFT_2 = (byte) 0x8E;

  private static final byte SINGLE_SHIFT_3 = (byte) 0x8F;

  private final SourceServer server;
  private final String encoding;
  private final boolean multibyte;
  private final Map<Integer, byte[]> characters = new ConcurrentHashMap<>();

  TextConverter(SourceServer server, String encoding) {
    this.server = server;
    this.encoding = encoding;
    this.multibyte = encoding.startsWith("EUC_");
  }

  /** Returns an SQL expression that gives a text's own bytes, for {@link #bytes}. */
  public static String unconverted(String text) {
    return "encode(convert_to(" + text + ", 'SQL_ASCII'), 'hex')";
  }

  public static byte[] bytes(String unconverted) {
    return HexFormat.of().parseHex(unconverted);
  }

  /** Returns false if the database is in UTF-8 already. */
  public boolean needed() {
    return !encoding.equals("UTF8");
  }

  /** Does as {@link #readable(byte[])} for a column that was selected {@link #unconverted}. */
  public String readable(SqlSession.Row row, String column) {
    return readable(bytes(row.text(column)));
  }

  /**
   * Converts a name that was selected {@link #unconverted}. If it cannot be converted, its bytes
   * outside ASCII are spelt as in {@code caf\xe9}, so that it differs from every other such name.
   */
  public String name(SqlSession.Row row, String column) {
    if (converts(row, column)) {
      return readable(row, column);
    }
    StringBuilder spelt = new StringBuilder();
    for (byte one : bytes(row.text(column))) {
      spelt.append(one < 0 ? ESCAPE + HexFormat.of().toHexDigits(one) : Character.toString(one));
    }
    return spelt.toString();
  }

  /** Returns whether all of a column that was selected {@link #unconverted} can be converted. */
  public boolean converts(SqlSession.Row row, String column) {
    return toUtf8(bytes(row.text(column))) != null;
  }

  /**
   * Converts a name or a comment. If it cannot be converted, only its ASCII characters are kept.
   */
  public String readable(byte[] text) {
    byte[] converted = toUtf8(text);
    return converted == null
        ? new String(text, StandardCharsets.US_ASCII)
        : new String(converted, StandardCharsets.UTF_8);
  }

  /** Returns null if the text has a character that UTF-8 lacks. */
  public byte @Nullable [] toUtf8(byte[] text) {
    if (!needed()) {
      return text;
    }
    // The server takes such a database's text to be in the client's encoding.
    if (encoding.equals("SQL_ASCII")) {
      return isUtf8(text) ? text : null;
    }
    byte[] result = new byte[text.length];
    int size = 0;
    for (int at = 0; at < text.length; ) {
      if (text[at] >= 0) {
        result[size++] = text[at++];
        continue;
      }
      int end = Math.min(text.length, at + width(text[at]));
      byte[] character = character(text, at, end);
      if (character.length == 0) {
        return null;
      }
      at = end;
      int least = size + character.length + text.length - at;
      if (least > result.length) {
        result = Arrays.copyOf(result, least + least / 2);
      }
      System.arraycopy(character, 0, result, size, character.length);
      size += character.length;
    }
    return Arrays.copyOf(result, size);
  }

  private static boolean isUtf8(byte[] text) {
    try {
      StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(text));
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }

  /** Returns the length of a character that is not ASCII. Only EUC has longer ones than a byte. */
  private int width(byte first) {
    if (!multibyte) {
      return 1;
    }
    return switch (first) {
      case SINGLE_SHIFT_2 -> encoding.equals("EUC_TW") ? 4 : 2;
      case SINGLE_SHIFT_3 -> 3;
      default -> 2;
    };
  }

  private byte[] character(byte[] text, int start, int end) {
    int code = text[start];
    for (int i = start + 1; i < end; i++) {
      code = (code << Byte.SIZE) | Byte.toUnsignedInt(text[i]);
    }
    byte[] known = characters.get(code);
    if (known == null) {
      known = ask(HexFormat.of().formatHex(text, start, end));
      characters.put(code, known);
    }
    return known;
  }

  private byte[] ask(String hex) {
    return server.call(
        "convert a character",
        session -> {
          try {
            return bytes(
                session.value(
                    "encode(convert(decode('%s', 'hex'), %s, 'UTF8'), 'hex')"
                        .formatted(hex, SqlSession.literal(encoding))));
          } catch (SQLException e) {
            if (String.valueOf(e.getSQLState()).matches("22P05|22021")) {
              return UNCONVERTIBLE;
            }
            throw e;
          }
        });
  }
}
