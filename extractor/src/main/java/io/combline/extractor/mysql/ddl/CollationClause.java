package io.combline.extractor.mysql.ddl;

import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Works out the collation that the words of a column's type or a table's options ask for. */
final class CollationClause {
  private CollationClause() {}

  /**
   * Returns the collation as the catalog spells it. It is "" if the words leave it to a setting of
   * the server, as a character set alone does, and absent if they do not touch it.
   *
   * @param charset the character set that the column or table ends up with
   */
  static Optional<String> of(List<Token> words, String charset) {
    List<Token> plain = words.stream().filter(word -> !word.is("=")).toList();
    List<Token> rest = plain.stream().dropWhile(word -> !word.is("COLLATE")).toList();
    if (rest.size() > 1) {
      boolean once = rest.stream().filter(word -> word.is("COLLATE")).count() == 1;
      return Optional.of(once ? spelled(rest.get(1).text(), charset) : "");
    }
    if (plain.stream().anyMatch(word -> word.is("BINARY"))) {
      return Optional.of(spelled(charset + "_bin", charset));
    }
    boolean namesCharset =
        ParsedType.charset(words).isPresent()
            || plain.stream().anyMatch(word -> word.is("NATIONAL", "NCHAR", "NVARCHAR", "JSON"));
    return namesCharset ? Optional.of("") : Optional.empty();
  }

  private static String spelled(String written, String charset) {
    String name = written.toLowerCase(Locale.ROOT);
    if (charset.equals(TableTraits.INHERITED_CHARSET) || charset.equals(CharacterSets.BINARY)) {
      return "";
    }
    // MariaDB's uca1400 collations may be named without their character set.
    String full = name.matches("uca\\d+_.*") ? charset + "_" + name : CharacterSets.collation(name);
    return full.startsWith(charset + "_") ? full : "";
  }
}
