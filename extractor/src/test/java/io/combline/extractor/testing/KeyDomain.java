package io.combline.extractor.testing;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The types that a referenced column and its children may have, and a few values for them. There
 * are so few that keys often collide, and come back after a delete.
 */
record KeyDomain(List<String> types, List<String> values) {
  static final KeyDomain INTEGERS =
      new KeyDomain(
          List.of("INT"), IntStream.rangeClosed(-3, 40).mapToObj(Integer::toString).toList());

  /** Each collation takes other groups of them for equal. */
  private static final String WORDS =
      "'a','A','á','a ','ä','ae','aa','AA','å','b','B','c','ch','CH','Ch','e','É','ss','ß','s','u','ü','y','z','Z ','','0','k','K','m'";

  private static final List<KeyDomain> TEXTS =
      Stream.of(
              "utf8mb4_0900_ai_ci",
              "utf8mb4_0900_as_cs",
              "utf8mb4_bin",
              "utf8mb4_general_ci",
              "utf8mb4_unicode_ci",
              "utf8mb4_czech_ci",
              "utf8mb4_danish_ci",
              "latin1_swedish_ci")
          .map(
              collation ->
                  of(
                      WORDS,
                      "VARCHAR(8) COLLATE " + collation,
                      "VARCHAR(12) COLLATE " + collation,
                      "CHAR(4) COLLATE " + collation))
          .toList();

  private static final List<KeyDomain> OTHERS =
      List.of(
          of(
              "0,1,2,3,4,5,4294967296,9223372036854775807,9223372036854775808,18446744073709551615",
              "BIGINT UNSIGNED"),
          of(
              "x'',x'00',x'0000',x'41',x'61',x'6120',x'6100',x'5C',x'0A',x'01',x'FF',x'C3A9'",
              "VARBINARY(4)",
              "BINARY(2)"),
          of("0,1,1.5,1.05,10.5,15,-1.5,0.01,-0.01,9999.99", "DECIMAL(6, 2)"),
          of(
              "'1000-01-01','1582-10-10','1969-12-31','1970-01-01','2024-02-29','2024-03-10','9999-12-31'",
              "DATE"),
          of(
              "'2024-03-10 02:30','2024-03-10 02:30:00.001','2024-03-10 02:30:00.1','1969-12-31 23:59:59.999','2000-01-01','1582-10-10'",
              "DATETIME(3)"),
          of("'z','a','é','b c','x','y','w'", "ENUM('z', 'a', 'é', 'b c', 'x', 'y', 'w')"));

  private static KeyDomain of(String values, String... types) {
    return new KeyDomain(List.of(types), List.of(values.split(",", -1)));
  }

  static KeyDomain any(RandomValues random) {
    return random.pick(random.pick(List.of(List.of(INTEGERS), TEXTS, TEXTS, OTHERS)));
  }

  boolean isText() {
    return TEXTS.contains(this);
  }

  /** Returns an expression that gives a column's value as a literal. */
  String literalOf(String column) {
    return (types.get(0).contains("BINARY")
            ? "IFNULL(CONCAT('x''', HEX(%s), ''''), 'NULL')"
            : "QUOTE(CONCAT(%s))")
        .formatted(column);
  }
}
