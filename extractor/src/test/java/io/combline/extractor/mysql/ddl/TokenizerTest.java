package io.combline.extractor.mysql.ddl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.extractor.mysql.event.QueryEvents;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenizerTest {
  /**
   * @param session MySQL, MariaDB, or an SQL mode of MySQL
   */
  static List<Token> split(String session, String sql) {
    boolean mariaDb = session.equals("MariaDB");
    String mode = mariaDb || session.equals("MySQL") ? "" : session;
    return Tokenizer.split(
        sql,
        new ParserSettings(
            QueryEvents.of("shop", mode, sql),
            mariaDb,
            mariaDb ? 110_405 : 80_402,
            "utf8mb4",
            true));
  }

  /** Names are shown in brackets, strings in braces and numbers after a #. A ¶ is a line break. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          MySQL                | a$1 é_2 1a 1e 0x1g                 | a$1 é_2 1a 1e 0x1g
          MySQL                | 1 1.5 .5 1e-3 0x1F x'1f' b'10' 0b1 | #1 #1.5 #.5 #1e-3 #0x1F #x'1f' #b'10' #0b1
          MySQL                | shop.1e3 shop.select               | shop . [1e3] shop . [select]
          MySQL                | DEFAULT.5                          | DEFAULT #.5
          MySQL                | `a``b` `a\\`                        | [a`b] [a\\]
          MySQL                | 'it''s' 'it\\'s' "a""b"             | {it's} {it's} {a"b}
          MySQL                | 'a\\nb\\%\\q'                         | {a¶b\\%q}
          NO_BACKSLASH_ESCAPES | 'a\\' b                             | {a\\} b
          ANSI_QUOTES          | "a""b" "c\\"                        | [a"b] [c\\]
          MySQL                | a<=>b->>c:=d                       | a <=> b ->> c := d
          MySQL                | a -- b¶c #d¶e /* f */ g            | a c e g
          MySQL                | 1--1                               | #1 - - #1
          MySQL                | '/* a */' `-- b`                   | {/* a */} [-- b]
          MySQL                | a /*! b */ c /*!80402 d */         | a b c d
          MySQL                | a /*!80403 b */ c                  | a c
          MySQL                | a /*!99999 b /* c */ d */ e        | a e
          MySQL                | a /*M! b */ c                      | a c
          MariaDB              | a /*M! b */ /*M!110405 c */        | a b c
          MariaDB              | a /*M!110406 b */ c                | a c
          MariaDB              | a /*!50600 b */ /*!50700 c */ d    | a b d
          MariaDB              | a /*!100100 b */                   | a b
          """)
  void splitsAsTheServerDoes(String session, String sql, String expected) {
    assertThat(
            split(session, sql.replace('¶', '\n')).stream()
                .map(TokenizerTest::show)
                .collect(joining(" ")))
        .isEqualTo(expected.replace('¶', '\n'));
  }

  private static String show(Token token) {
    return switch (token.kind()) {
      case QUOTED_NAME -> "[" + token.text() + "]";
      case STRING -> "{" + token.text() + "}";
      case NUMBER, CLOCK -> "#" + token.text();
      case WORD, SIGN -> token.text();
    };
  }
}
