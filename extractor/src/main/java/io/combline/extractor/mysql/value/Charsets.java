package io.combline.extractor.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Converts text to UTF-8 exactly as one server does. Java's tables for the older character sets
 * differ from the servers', or are missing. So the server is asked for each page of 256 characters
 * when that page is first needed.
 */
public final class Charsets {
  private static final byte[] UNKNOWN = {'?'};
  private static final long GB18030_ABOVE_BMP = 0x90308130L;

  /** Asks the server how it converts characters. */
  public interface Pages {
    /**
     * Returns the UTF-8 of the 256 characters that consist of the prefix and one more byte. An
     * invalid character gives an empty array.
     */
    List<byte[]> page(String charset, byte[] prefix);
  }

  /** Appends text as UTF-8. */
  public interface Converter {
    void convert(byte[] bytes, int from, int end, ValueBuffer out);
  }

  private final Map<Integer, String> byCollation;
  private final Pages pages;
  private final Map<String, Converter> converters = new ConcurrentHashMap<>();

  public Charsets(Map<Integer, String> byCollation, Pages pages) {
    this.byCollation = Map.copyOf(byCollation);
    this.pages = pages;
  }

  public static Charsets of(SourceServer server, SqlSession session) throws SQLException {
    String view = session.isMariaDb() ? "COLLATION_CHARACTER_SET_APPLICABILITY" : "COLLATIONS";
    Map<Integer, String> names = new HashMap<>();
    for (SqlSession.Row row :
        session.query("SELECT ID, CHARACTER_SET_NAME FROM information_schema." + view)) {
      names.put((int) row.number(0), CharacterSets.of(row.text(1)));
    }
    return new Charsets(
        names,
        (charset, prefix) ->
            server.call(
                "learn the character set " + charset, asked -> ask(asked, charset, prefix)));
  }

  private static List<byte[]> ask(SqlSession session, String charset, byte[] prefix)
      throws SQLException {
    String one = "HEX(CONVERT(CONVERT(X'%s%02x' USING %s) USING utf8mb4))";
    String sql =
        IntStream.range(0, 256)
            .mapToObj(last -> one.formatted(HexFormat.of().formatHex(prefix), last, charset))
            .collect(joining(", ", "SELECT ", ""));
    SqlSession.Row row = session.query(sql).get(0);
    return IntStream.range(0, 256).mapToObj(i -> HexFormat.of().parseHex(row.text(i))).toList();
  }

  /** Returns the character set of a collation. */
  public Optional<String> name(int collation) {
    return Optional.ofNullable(byCollation.get(collation));
  }

  /** Decodes text. The binary character set is read as UTF-8. */
  public String decode(String charset, byte[] bytes) {
    if (CharacterSets.isUtf8(charset) || charset.equals(CharacterSets.BINARY)) {
      return new String(bytes, UTF_8);
    }
    ValueBuffer out = new ValueBuffer();
    converter(charset).convert(bytes, 0, bytes.length, out);
    return out.flushString();
  }

  ValueDecoder decoder(String charset) {
    if (CharacterSets.isUtf8(charset)) {
      return Utf8::push;
    }
    Converter converter = converter(charset);
    ValueBuffer out = new ValueBuffer();
    return (bytes, from, length, sink) -> {
      converter.convert(bytes, from, from + length, out);
      out.flushText(sink);
    };
  }

  private Converter converter(String charset) {
    return switch (charset) {
      case "ucs2" -> (bytes, from, end, out) -> fixedWidth(2, bytes, from, end, out);
      case "utf32" -> (bytes, from, end, out) -> fixedWidth(4, bytes, from, end, out);
      case "utf16" -> standard(StandardCharsets.UTF_16BE);
      case "utf16le" -> standard(StandardCharsets.UTF_16LE);
      default -> converters.computeIfAbsent(charset, Tabled::new);
    };
  }

  private static Converter standard(Charset charset) {
    return (bytes, from, end, out) -> out.put(new String(bytes, from, end - from, charset));
  }

  private static void fixedWidth(int width, byte[] bytes, int from, int end, ValueBuffer out) {
    for (int at = from; at + width <= end; at += width) {
      out.codePoint((int) Bytes.bigEndian(bytes, at, width));
    }
  }

  private final class Tabled implements Converter {
    private final String charset;
    private final boolean singleByte;
    private final boolean keepsAscii;
    private final Map<Long, byte[][]> byPrefix = new ConcurrentHashMap<>();

    Tabled(String charset) {
      this.charset = charset;
      this.singleByte = CharacterSets.width(charset) == 1;
      this.keepsAscii = !charset.equals("swe7");
    }

    @Override
    public void convert(byte[] bytes, int from, int end, ValueBuffer out) {
      int at = from;
      while (at < end) {
        int run = at;
        while (keepsAscii && at < end && bytes[at] >= 0) {
          at++;
        }
        out.put(bytes, run, at - run);
        if (at < end) {
          int width = Math.min(end - at, singleByte ? 1 : width(bytes, at, end));
          character(bytes, at, width, out);
          at += width;
        }
      }
    }

    private int width(byte[] bytes, int at, int end) {
      int lead = bytes[at] & 0xFF;
      return switch (charset) {
        case "sjis", "cp932" -> lead >= 0xA0 && lead < 0xE0 ? 1 : 2;
        case "ujis", "eucjpms" -> lead == 0x8F ? 3 : 2;
        case "gb18030" -> at + 1 < end && bytes[at + 1] >= '0' && bytes[at + 1] <= '9' ? 4 : 2;
        default -> 2;
      };
    }

    private void character(byte[] bytes, int at, int width, ValueBuffer out) {
      long code = Bytes.bigEndian(bytes, at, width);
      if (code >= GB18030_ABOVE_BMP) {
        int tens = (((bytes[at] & 0xFF) - 0x90) * 10 + bytes[at + 1] - '0') * 126;
        int point = 0x10000 + (tens + (bytes[at + 2] & 0xFF) - 0x81) * 10 + bytes[at + 3] - '0';
        out.codePoint(Character.isValidCodePoint(point) ? point : '?');
        return;
      }
      byte[][] page = byPrefix.get(code >> 8);
      if (page == null) {
        page =
            pages
                .page(charset, Arrays.copyOfRange(bytes, at, at + width - 1))
                .toArray(byte[][]::new);
        byPrefix.put(code >> 8, page);
      }
      byte[] utf8 = page[(int) code & 0xFF];
      out.put(utf8.length == 0 ? UNKNOWN : utf8);
    }
  }
}
