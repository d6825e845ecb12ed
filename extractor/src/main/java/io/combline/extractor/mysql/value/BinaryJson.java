package io.combline.extractor.mysql.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.event.DamagedLogException;
import java.util.Base64;
import java.util.List;

/** A value in MySQL's binary JSON, which it prints exactly as the server does. */
final class BinaryJson {
  private static final int SMALL_OBJECT = 0;
  private static final int LARGE_OBJECT = 1;
  private static final int LARGE_ARRAY = 3;
  private static final int LITERAL = 4;
  private static final int UINT16 = 6;
  private static final int UINT32 = 8;
  private static final int UINT64 = 10;
  private static final int DOUBLE = 11;
  private static final int STRING = 12;
  private static final int OPAQUE = 15;
  private static final int MAX_DEPTH = 150;
  private static final List<String> LITERALS = List.of("null", "true", "false");

  private final int type;
  private final byte[] bytes;
  private final int from;
  private final int end;
  private final int depth;

  private BinaryJson(int type, Bytes data, int depth) {
    this.type = type;
    this.bytes = data.array();
    this.from = data.at();
    this.end = data.end();
    this.depth = depth;
    if (depth > MAX_DEPTH) {
      throw damaged();
    }
  }

  /** Parses a document. An empty one is JSON's null, which is how a NOT NULL column stores it. */
  static BinaryJson of(Bytes document) {
    return document.hasMore()
        ? new BinaryJson(document.u8(), document, 0)
        : new BinaryJson(LITERAL, new Bytes(new byte[1]), 0);
  }

  boolean isObject() {
    return type == SMALL_OBJECT || type == LARGE_OBJECT;
  }

  boolean isContainer() {
    return type <= LARGE_ARRAY;
  }

  /** Returns the size in bytes of a count or an offset in this container. */
  private int word() {
    return type % 2 == 0 ? 2 : 4;
  }

  private Bytes at(long offset) {
    Bytes data = new Bytes(bytes, from, end);
    data.skip(offset);
    return data;
  }

  long size() {
    return at(0).number(word());
  }

  Bytes key(long index) {
    Bytes entry = at(2L * word() + index * (word() + 2));
    return at(entry.number(word())).slice(entry.u16());
  }

  BinaryJson value(long index) {
    long keyEntries = isObject() ? size() * (word() + 2) : 0;
    Bytes entry = at(2L * word() + keyEntries + index * (word() + 1));
    int kind = entry.u8();
    boolean inline = kind >= LITERAL && kind <= (word() == 2 ? UINT16 : UINT32);
    return new BinaryJson(kind, inline ? entry : at(entry.number(word())), depth + 1);
  }

  void print(ValueBuffer out) {
    if (isContainer()) {
      out.put(isObject() ? '{' : '[');
      for (long i = 0, size = size(); i < size; i++) {
        JsonText.separate(i, isObject() ? key(i) : null, out);
        value(i).print(out);
      }
      out.put(isObject() ? '}' : ']');
      return;
    }
    Bytes data = at(0);
    if (type == LITERAL) {
      out.put(LITERALS.get(Math.min(data.u8(), LITERALS.size() - 1)));
    } else if (type <= UINT64) {
      printInteger(data, out);
    } else if (type == DOUBLE) {
      out.put(JsonText.number(Double.longBitsToDouble(data.number(8))));
    } else if (type == STRING) {
      JsonText.quote(data.slice(length(data)), out);
    } else if (type == OPAQUE) {
      printOpaque(data.u8(), data.slice(length(data)), out);
    } else {
      throw damaged();
    }
  }

  /**
   * The integer types have 16, 32 and 64 bits, and each signed one is followed by its unsigned one.
   */
  private void printInteger(Bytes data, ValueBuffer out) {
    int size = 2 << ((type - LITERAL - 1) / 2);
    int unusedBits = Long.SIZE - Byte.SIZE * size;
    long value = data.number(size);
    out.put(
        type % 2 == 0
            ? Long.toUnsignedString(value)
            : Long.toString(value << unusedBits >> unusedBits));
  }

  /** Prints a value of an SQL type, which the code names. */
  private static void printOpaque(int code, Bytes data, ValueBuffer out) {
    switch (code) {
      case 246 -> {
        int precision = data.u8();
        int scale = data.u8();
        if (precision == 0 || scale > precision) {
          throw damaged();
        }
        Decimals.print(
            data.array(), data.skip(Decimals.bytes(precision, scale)), precision, scale, out);
      }
      case 10 -> Temporals.printPackedDate(data.number(8) >>> 24, out.put('"')).put('"');
      case 11 -> Temporals.printTime(data.number(8), 6, out.put('"')).put('"');
      case 7, 12 -> {
        long packed = data.number(8);
        Temporals.printDateTime(packed >>> 24, (int) packed & 0xFFFFFF, 6, out.put('"')).put('"');
      }
      case 253 -> JsonText.quote(data, out);
      default -> {
        String lines = Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(data.takeRest());
        JsonText.quote(new Bytes(("base64:type" + code + ":" + lines).getBytes(US_ASCII)), out);
      }
    }
  }

  /** Reads a length that has seven bits in each byte, low bits first. */
  private static long length(Bytes data) {
    long length = 0;
    int next = 0x80;
    for (int shift = 0; next >= 0x80; shift += 7) {
      next = data.u8();
      length |= (long) (next & 0x7F) << shift;
    }
    return length;
  }

  static DamagedLogException damaged() {
    return new DamagedLogException("a JSON value is malformed");
  }
}
