package io.combline.hive;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No formatter looks after Velocity templates, so this keeps those of every module readable. */
class TemplateLinesTest {
  private static final int LONGEST_LINE = 140;

  @Test
  void noLineOfATemplateIsTooLong() throws IOException {
    List<Path> templates = templates();
    assertThat(templates)
        .anyMatch(path -> path.endsWith("hive-macros.vm"))
        .anyMatch(path -> path.endsWith("merge.xml.vm"));
    List<String> tooLong = new ArrayList<>();
    for (Path template : templates) {
      List<String> lines = Files.readAllLines(template);
      for (int index = 0; index < lines.size(); index++) {
        if (lines.get(index).length() > LONGEST_LINE) {
          tooLong.add(template + ":" + (index + 1));
        }
      }
    }
    assertThat(tooLong).as("lines of over %d characters", LONGEST_LINE).isEmpty();
  }

  /** Maven runs a test in its module's folder, so the other modules are beside that. */
  private static List<Path> templates() throws IOException {
    List<Path> templates = new ArrayList<>();
    try (Stream<Path> modules = Files.list(Path.of(".."))) {
      for (Path sources :
          modules.map(module -> module.resolve("src")).filter(Files::isDirectory).toList()) {
        try (Stream<Path> files = Files.walk(sources)) {
          files.filter(file -> file.toString().endsWith(".vm")).forEach(templates::add);
        }
      }
    }
    return templates;
  }
}
