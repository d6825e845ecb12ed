package io.combline.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A table whose row is a function of a number {@code n}. Its first columns are id, k and c. */
enum TableShape {
  SYSBENCH("sysbench-like"),
  MIXED("30 mixed columns"),
  SERIAL("Serial key"),
  UUID_KEY("UUID key"),
  TENANT("Skewed (tenant_id, id)");

  private record Field(String name, String type, String value) {}

  private final String title;

  TableShape(String title) {
    this.title = title;
  }

  String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  String create(SourceKind kind, String table) {
    return fields(kind).stream()
        .map(field -> field.name() + " " + field.type())
        .collect(
            joining(
                ", ",
                "CREATE TABLE " + table + " (",
                this == TENANT ? ", PRIMARY KEY (tenant_id, id))" : ", PRIMARY KEY (id))"));
  }

  /** Inserts the rows for {@code count} numbers after {@code offset}, which is an expression. */
  String insert(SourceKind kind, String table, String offset, long count) {
    return insert(table, values(kind), offset, count);
  }

  /** Does the same for any table, given its values as expressions of {@code n}. */
  static String insert(String table, String values, String offset, long count) {
    return "INSERT INTO %s SELECT %s FROM (SELECT i + %s AS n FROM helper.numbers WHERE i <= %d) batch"
        .formatted(table, values, offset, count);
  }

  String values(SourceKind kind) {
    return fields(kind).stream().map(Field::value).collect(joining(", "));
  }

  private List<Field> fields(SourceKind kind) {
    String hash = kind.either("SHA2(n, 512)", "encode(sha512(n::text::bytea), 'hex')");
    String md5 = "md5(concat(n))";
    List<Field> fields = new ArrayList<>();
    fields.add(
        this == UUID_KEY
            ? new Field("id", "char(36)", "BIN_TO_UUID(UNHEX(" + md5 + "))")
            : new Field("id", "int", "n"));
    fields.add(new Field("k", "int NOT NULL", "n"));
    fields.add(
        new Field(
            "c", "varchar(120) NOT NULL", "left(" + hash + (this == MIXED ? ", 40)" : ", 119)")));
    if (this == MIXED) {
      addMixed(kind, md5, fields);
      return fields;
    }
    fields.add(new Field("pad", "varchar(60) NOT NULL", "left(repeat(" + md5 + ", 2), 59)"));
    if (this != SYSBENCH) {
      fields.add(new Field("created", "datetime", moment(kind, "n * 10")));
    }
    if (this == TENANT) {
      // One tenant has half the rows, a second a quarter, and a thousand share the rest.
      fields.add(
          new Field(
              "tenant_id",
              "int",
              "CASE WHEN n % 2 = 0 THEN 1 WHEN n % 4 = 1 THEN 2 ELSE 3 + n % 997 END"));
    }
    return fields;
  }

  private static void addMixed(SourceKind kind, String md5, List<Field> fields) {
    for (int i = 1; i <= 3; i++) {
      String number = "(n * %d %% 1000003)".formatted(100 + i);
      fields.add(new Field("count" + i, "bigint", number));
      fields.add(new Field("flag" + i, "smallint", "n % " + (i + 1)));
      fields.add(new Field("price" + i, "decimal(12,2)", number + " / 100.0"));
      fields.add(
          new Field("day" + i, "date", "CAST(" + moment(kind, number + " * 60") + " AS date)"));
      fields.add(
          new Field("time" + i, kind.either("datetime(6)", "timestamp"), moment(kind, "n * " + i)));
      fields.add(new Field("state" + i, "varchar(20)", "concat('état ', n % " + 5 * i + ")"));
      fields.add(new Field("code" + i, "varchar(32)", "left(" + md5 + ", " + 8 * i + ")"));
      fields.add(
          new Field(
              "note" + i,
              "text",
              "CASE WHEN n % 4 = " + i + " THEN concat('A note about ', n) END"));
    }
    fields.add(new Field("weight", "double precision", "n / 7e0"));
    fields.add(
        new Field(
            "digest",
            kind.either("varbinary(16)", "bytea"),
            kind.either("UNHEX(%s)", "decode(%s, 'hex')").formatted(md5)));
    fields.add(
        new Field(
            "tags",
            kind.either("json", "jsonb"),
            kind.either("JSON_OBJECT", "jsonb_build_object") + "('n', n, 'tag', 'new')"));
  }

  private static String moment(SourceKind kind, String seconds) {
    return "TIMESTAMP '2024-01-01 00:00:00' + "
        + kind.either("INTERVAL " + seconds + " SECOND", seconds + " * INTERVAL '1 second'");
  }

  @Override
  public String toString() {
    return title;
  }
}
