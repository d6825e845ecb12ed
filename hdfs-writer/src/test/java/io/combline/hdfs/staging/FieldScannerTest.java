package io.combline.hdfs.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FieldScannerTest {
  private static List<String> fields(String file, long longestLine) throws IOException {
    FieldScanner scanner =
        new FieldScanner(
            new ByteArrayInputStream(file.getBytes(StandardCharsets.UTF_8)), longestLine);
    List<String> fields = new ArrayList<>();
    while (scanner.nextLine()) {
      while (scanner.hasField()) {
        scanner.readField();
        fields.add(scanner.isNull() ? null : scanner.text());
      }
      fields.add("end");
    }
    return fields;
  }

  @Test
  void readsEscapesWhereverTheBufferEnds() throws IOException {
    for (int length = 65_510; length < 65_540; length++) {
      String first = "x".repeat(length);
      assertThat(fields(first + "\1\\N\1é\\n\\r\\\1\\\\N\1\n\\N\n", Long.MAX_VALUE))
          .containsExactly(first, null, "é\n\r\1\\N", "", "end", null, "end");
    }
  }

  @Test
  void limitsEachLineByItsBytesInTheFile() throws IOException {
    String line = "\\n".repeat(50_000) + "\1" + "x".repeat(99_999) + "\n";
    assertThat(fields(line + line, 200_000)).hasSize(6);
    assertThatThrownBy(() -> fields(line + "x" + line, 200_000))
        .hasMessageContainingAll("-Xmx", "combline recopy");
  }
}
