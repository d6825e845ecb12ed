package io.combline.extractor.mysql.ddl;

import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A column's type as the server stores it, whichever synonym the statement used.
 *
 * @param charset is empty unless the type has a character set
 */
record ParsedType(SqlType type, String charset) {
  private static final int MOST_BITS_IN_FLOAT = 24;
  private static final Map<String, String> SYNONYMS =
      Stream.of(
              "tinyint=int1 bool boolean",
              "smallint=int2",
              "mediumint=int3 middleint",
              "int=integer int4",
              "bigint=int8 serial",
              "decimal=dec numeric fixed",
              "float=float4",
              "double=float8 real",
              "char=character nchar national",
              "varchar=nvarchar varcharacter",
              "mediumtext=long")
          .flatMap(
              line ->
                  Stream.of(line.split("=", -1)[1].split(" ", -1))
                      .map(word -> Map.entry(word, line.split("=", -1)[0])))
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  /**
   * @param words the tokens of the type, with any CHARACTER SET and COLLATE of the column
   */
  static ParsedType of(List<Token> words, String tableCharset, ParserSettings settings) {
    Predicate<String> has = keyword -> words.stream().anyMatch(word -> word.is(keyword));
    Token first = words.get(0);
    String name = first.text().toLowerCase(Locale.ROOT);
    name = SYNONYMS.getOrDefault(name, name);
    String charset =
        first.is("NATIONAL", "NCHAR", "NVARCHAR") ? "utf8mb3" : charset(words).orElse(tableCharset);
    if (name.equals("char") && (has.test("VARYING") || has.test("VARCHAR"))) {
      name = "varchar";
    } else if (first.is("LONG") && has.test("VARBINARY")) {
      name = "mediumblob";
    } else if (first.is("REAL") && settings.realIsFloat()) {
      name = "float";
    } else if (first.is("JSON") && settings.mariaDb()) {
      name = "longtext";
      charset = "utf8mb4";
    }
    if (charset.equals(CharacterSets.BINARY)) {
      name = name.replace("char", "binary").replace("text", "blob");
    }
    List<Integer> sizes = first.is("BOOL", "BOOLEAN") ? List.of(1) : sizes(words);
    boolean zerofill = has.test("ZEROFILL");
    SqlType type =
        sized(
            new SqlType(
                name,
                sizes.isEmpty() ? SqlType.NONE : sizes.get(0),
                sizes.size() < 2 ? SqlType.NONE : sizes.get(1),
                zerofill || has.test("UNSIGNED") || first.is("SERIAL"),
                zerofill,
                first.is("ENUM", "SET") ? labels(words, charset) : List.of()),
            charset);
    return new ParsedType(type, type.hasCharset() ? charset : "");
  }

  /** Returns the character set that CHARACTER SET names, or else the one that COLLATE implies. */
  static Optional<String> charset(List<Token> words) {
    List<Token> plain = words.stream().filter(word -> !word.is("=")).toList();
    Optional<String> implied = Optional.empty();
    for (int i = 1; i < plain.size(); i++) {
      Token before = plain.get(i - 1);
      String charset = CharacterSets.of(plain.get(i).text());
      if (before.is("CHARSET") || (before.is("SET") && i > 1)) {
        if (charset.equals("default")) {
          throw UnsupportedDdlException.notUnderstood();
        }
        return Optional.of(charset);
      }
      // MariaDB's uca1400 collations may be named without their character set.
      if (before.is("COLLATE") && !charset.matches("default|uca\\d+")) {
        implied = Optional.of(charset);
      }
    }
    return implied;
  }

  private static List<Integer> sizes(List<Token> words) {
    List<String> numbers =
        words.stream().filter(word -> word.kind() == Token.Kind.NUMBER).map(Token::text).toList();
    if (!numbers.stream().allMatch(number -> number.matches("\\d{1,9}"))
        || (words.get(0).is("ENUM", "SET") && !numbers.isEmpty())) {
      throw UnsupportedDdlException.notUnderstood();
    }
    return numbers.stream().map(Integer::valueOf).toList();
  }

  private static List<String> labels(List<Token> words, String charset) {
    return words.stream()
        .takeWhile(word -> !word.is(")"))
        .filter(word -> word.kind() == Token.Kind.STRING)
        .map(
            word ->
                charset.equals(CharacterSets.BINARY)
                    ? word.text()
                    : Constants.withoutPadding(word.text()))
        .toList();
  }

  /**
   * Fills in the sizes that were left out, and resolves types that depend on a size, as FLOAT(30)
   * is a DOUBLE.
   */
  private static SqlType sized(SqlType type, String charset) {
    String name = type.name();
    int length = type.length();
    int scale = type.scale();
    switch (name) {
      case "char", "binary", "bit" -> length = length == SqlType.NONE ? 1 : length;
      case "decimal" -> {
        length = length <= 0 ? 10 : length;
        scale = Math.max(0, scale);
      }
      case "float" -> {
        if (scale == SqlType.NONE) {
          name = length > MOST_BITS_IN_FLOAT ? "double" : name;
          length = SqlType.NONE;
        }
      }
      case "time", "datetime", "timestamp" -> length = length == 0 ? SqlType.NONE : length;
      case "text", "blob" -> {
        if (length > 0 && name.equals("text") && charset.equals(TableTraits.INHERITED_CHARSET)) {
          throw UnsupportedDdlException.notUnderstood();
        }
        long width = name.equals("text") ? CharacterSets.width(charset) : 1;
        return length > 0 ? SqlType.largeObject(name, length * width) : SqlType.parse(name);
      }
      default -> {}
    }
    return new SqlType(name, length, scale, type.unsigned(), type.zerofill(), type.labels());
  }
}
