package io.combline.extractor.mysql.ddl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.debezium.ddl.parser.mariadb.generated.MariaDBParser.AlterTableContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DdlSyntaxTest {
  private static DdlSyntax parse(String clauses) {
    return new DdlSyntax("ALTER", TokenizerTest.split("MySQL", clauses));
  }

  /** The right side has the real tokens behind each clause of the tree, once it is simplified. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ADD `a, b` CHAR(2) DEFAULT 'x,', DROP 語     | ADD a, b CHAR ( 2 ) DEFAULT x, / DROP 語
          ADD a INET6                                  | ADD a INET6
          ADD a INT DEFAULT (-1)                       | ADD a INT DEFAULT - 1
          ADD a INT AS (b MEMBER OF (c->'$.d'))        | ADD a INT AS ( ( b MEMBER OF ( c -> '$.d' ) ) )
          ADD CHECK (a > 1) NOT ENFORCED               | ADD CHECK ( 0 )
          ADD a POINT SRID 4326 NOT NULL               | ADD a POINT NOT NULL
          ADD a TEXT COMPRESSED=zlib                   | ADD a TEXT
          ALTER COLUMN a SET INVISIBLE, DROP b         | FORCE / DROP b
          ALTER CHECK c NOT ENFORCED, DROP b           | FORCE / DROP b
          DROP b PARTITION BY HASH (a) PARTITIONS 2    | DROP b
          """)
  void clausesLeadBackToTheirTokens(String clauses, String expected) {
    DdlSyntax syntax = parse(clauses);
    assertThat(
            syntax.statement(AlterTableContext.class).alterSpecification().stream()
                .map(
                    clause -> syntax.tokens(clause).stream().map(Token::text).collect(joining(" ")))
                .collect(joining(" / ")))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ADD", "ADD a INT,", "ADD a INT NO SUCH ATTRIBUTE", "DROP a DROP TABLE b"})
  void whatTheGrammarCannotParseIsRefused(String clauses) {
    assertThatThrownBy(() -> parse(clauses)).isInstanceOf(UnsupportedDdlException.class);
  }
}
