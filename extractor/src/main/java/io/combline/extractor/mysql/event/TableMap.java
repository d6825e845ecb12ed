package io.combline.extractor.mysql.event;

import io.combline.extractor.mysql.server.SqlSession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The columns in a TABLE_MAP event.
 *
 * @param hasNames false if {@code binlog_row_metadata} was not FULL
 * @param key the indexes of the columns of the primary key, or of the key that stands in for it
 */
public record TableMap(List<LoggedColumn> columns, boolean hasNames, Set<Integer> key) {
  private static final int SIGNEDNESS = 1;
  private static final int DEFAULT_CHARSET = 2;
  private static final int COLUMN_CHARSET = 3;
  private static final int COLUMN_NAMES = 4;
  private static final int SET_LABELS = 5;
  private static final int ENUM_LABELS = 6;
  private static final int SIMPLE_KEY = 8;
  private static final int PREFIXED_KEY = 9;
  private static final int LABEL_DEFAULT_CHARSET = 10;
  private static final int LABEL_COLUMN_CHARSET = 11;

  /** MySQL gives YEAR a bit in the list of signs only since 8.0.22. */
  private static final int FIRST_WITH_SIGNED_YEARS = 80_022;

  private record TypeLayout(FieldType type, int length, int scale) {}

  /** Reads a name that has its length before it and a zero after it. */
  public static String name(Bytes body) {
    String name = body.text(body.packed());
    body.skip(1);
    return name;
  }

  /**
   * Parses the columns.
   *
   * @param body what follows the schema's and the table's names
   * @param serverVersion the version of the server that wrote the event
   * @return empty if a column has an unknown type
   */
  public static Optional<TableMap> parse(Bytes body, String serverVersion) {
    boolean mariaDb = serverVersion.contains("MariaDB");
    boolean signedYears = SqlSession.versionNumber(serverVersion) >= FIRST_WITH_SIGNED_YEARS;
    Bytes types = body.slice(body.packed());
    Bytes sizes = body.slice(body.packed());
    List<TypeLayout> layouts = new ArrayList<>();
    while (types.hasMore()) {
      Optional<FieldType> type = FieldType.of(types.u8());
      if (type.isEmpty()) {
        return Optional.empty();
      }
      layouts.add(layout(type.get(), sizes));
    }
    byte[] nullable = body.take((layouts.size() + 7) / 8);
    Map<Integer, Bytes> fields = new HashMap<>();
    while (body.hasMore()) {
      fields.put(body.u8(), body.slice(body.packed()));
    }
    Bytes names = fields.get(COLUMN_NAMES);
    Bytes signs = fields.get(SIGNEDNESS);
    Collations text = new Collations(fields.get(DEFAULT_CHARSET), fields.get(COLUMN_CHARSET));
    Collations labelled =
        new Collations(fields.get(LABEL_DEFAULT_CHARSET), fields.get(LABEL_COLUMN_CHARSET));
    List<LoggedColumn> columns = new ArrayList<>();
    int numbers = 0;
    int signBits = 0;
    for (TypeLayout layout : layouts) {
      FieldType type = layout.type();
      boolean unsigned = false;
      if (type.hasSign(signedYears) && signs != null) {
        signBits = numbers++ % 8 == 0 ? signs.u8() : signBits << 1;
        unsigned = (signBits & 0x80) != 0;
      }
      boolean hasLabels = type == FieldType.ENUM || type == FieldType.SET;
      columns.add(
          new LoggedColumn(
              names == null ? "" : names.text(names.packed()),
              type,
              layout.length(),
              layout.scale(),
              unsigned,
              Bytes.bit(nullable, 0, columns.size()),
              hasLabels ? labelled.next() : type.hasCharset(mariaDb) ? text.next() : 0,
              hasLabels
                  ? labels(fields.get(type == FieldType.SET ? SET_LABELS : ENUM_LABELS))
                  : List.of()));
    }
    return Optional.of(new TableMap(columns, names != null, key(fields)));
  }

  private static TypeLayout layout(FieldType type, Bytes sizes) {
    return switch (type) {
      case FLOAT, DOUBLE -> new TypeLayout(type, sizes.u8(), 0);
      case TIME, DATETIME, TIMESTAMP -> new TypeLayout(type, within(sizes.u8(), 0, 6), 0);
      case BLOB, COMPRESSED_BLOB, JSON, GEOMETRY, VECTOR ->
          new TypeLayout(type, within(sizes.u8(), 1, 4), 0);
      case VARCHAR, COMPRESSED_VARCHAR -> new TypeLayout(type, sizes.u16(), 0);
      case BIT -> new TypeLayout(type, within(sizes.u8() + sizes.u8() * 8, 0, 64), 0);
      case DECIMAL -> {
        int precision = within(sizes.u8(), 1, 65);
        yield new TypeLayout(type, precision, within(sizes.u8(), 0, precision));
      }
      case CHAR, ENUM, SET -> {
        // The first byte is the real type, with two bits of the length folded into it.
        int first = sizes.u8();
        int length = sizes.u8() | (~first & 0x30) << 4;
        FieldType real = FieldType.of(first | 0x30).orElse(FieldType.CHAR);
        boolean hasLabels = real == FieldType.ENUM || real == FieldType.SET;
        yield hasLabels
            ? new TypeLayout(real, within(length, 1, 8), 0)
            : new TypeLayout(FieldType.CHAR, length, 0);
      }
      default -> new TypeLayout(type, 0, 0);
    };
  }

  private static int within(int value, int least, int most) {
    if (value < least || value > most) {
      throw new DamagedLogException("a column has an impossible size");
    }
    return value;
  }

  private static List<byte[]> labels(@Nullable Bytes field) {
    List<byte[]> labels = new ArrayList<>();
    if (field != null) {
      for (long left = field.packed(); left > 0; left--) {
        labels.add(field.take(field.packed()));
      }
    }
    return labels;
  }

  private static Set<Integer> key(Map<Integer, Bytes> fields) {
    Set<Integer> key = new HashSet<>();
    Bytes field = fields.getOrDefault(SIMPLE_KEY, fields.get(PREFIXED_KEY));
    while (field != null && field.hasMore()) {
      key.add((int) field.packed());
      if (!fields.containsKey(SIMPLE_KEY)) {
        field.packed();
      }
    }
    return key;
  }

  /** The collations of some columns, listed either in full or as a default with exceptions. */
  private static final class Collations {
    private final Map<Integer, Integer> listed = new HashMap<>();
    private final int usual;
    private int index;

    Collations(@Nullable Bytes withDefault, @Nullable Bytes inFull) {
      usual = withDefault == null ? 0 : (int) withDefault.packed();
      while (withDefault != null && withDefault.hasMore()) {
        listed.put((int) withDefault.packed(), (int) withDefault.packed());
      }
      while (inFull != null && inFull.hasMore()) {
        listed.put(listed.size(), (int) inFull.packed());
      }
    }

    int next() {
      return listed.getOrDefault(index++, usual);
    }
  }
}
