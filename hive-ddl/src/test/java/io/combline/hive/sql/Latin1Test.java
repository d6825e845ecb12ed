package io.combline.hive.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Latin1Test {
  @ParameterizedTest
  @ValueSource(strings = {"", "id", "größe", "škoda_œuvre", "é__raw", "u0438"})
  void keepsANameThatLatin1Has(String name) {
    assertThat(Latin1.columnName(name)).isEqualTo(name);
  }

  /** Users' queries hold these names, so they must never change. */
  @Test
  void spellsOtherNamesInAscii() {
    assertThat(Latin1.columnName("имя")).isEqualTo("u0438u043cu044f_63565d");
    assertThat(Latin1.columnName("имя__raw")).isEqualTo("u0438u043cu044f_63565d__raw");
  }

  @Test
  void keepsNamesApartAndShort() {
    String long1 = "名".repeat(119);
    assertThat(
            Stream.of("и", "u0438", "я", "иu044f", "u0438я", long1 + "一", long1 + "二")
                .map(Latin1::columnName))
        .doesNotHaveDuplicates()
        .allMatch(name -> name.matches("[a-z0-9_]{1,120}"));
  }

  @Test
  void escapesOnlyWhatACommentCannotKeep() {
    String text = "5 €\t“é” я😀\n" + (char) 0x81;
    assertThat(Latin1.comment(text).replace('\\', '/'))
        .isEqualTo("5 €\t“é” /u044f/ud83d/ude00/u000a/u0081");
    assertThat(Latin1.comment("я😀", one -> one == 'я').replace('\\', '/'))
        .isEqualTo("я/ud83d/ude00");
  }
}
