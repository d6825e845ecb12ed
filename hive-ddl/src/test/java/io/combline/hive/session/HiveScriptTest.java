package io.combline.hive.session;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HiveScriptTest {
  @Test
  void splitsOnlyOutsideQuotesAndComments() {
    assertThat(
            HiveScript.split(
                "\uFEFF-- it's; a note\r\nSELECT ';\\';', `a;\\`;\r\n\r\n;"
                    + "SELECT /*+ MAPJOIN(b) */ \"--\"/* ; */1"))
        .containsExactly("SELECT ';\\';', `a;\\`", "SELECT /*+ MAPJOIN(b) */ \"--\" 1");
  }
}
