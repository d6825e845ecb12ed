package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.hive.Schemas;
import io.combline.hive.TestHive;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A merged view shows a state that the source had, from the first publish on. */
class MergedViewIT {
  @Test
  void stagedLinesCountUntilThePartsAloneAreAState() throws IOException {
    try (StoredStates source = new StoredStates()) {
      long table = source.create(Schemas.of("items", "*id INT", "day DATE"));
      String query = "SELECT id FROM " + source.mergedView(table);
      source.write(table, "I|1", "I|2");
      source.commit();
      source.write(table, "I|3");
      source.publish();
      assertThat(TestHive.rows(query))
          .as("it was created and filled in one transaction")
          .containsExactlyInAnyOrder("1", "2");

      source.merge(table);
      source.write(table, "D|1", "I|4");
      long end = source.transaction();
      source.change(table, fileSet -> fileSet.withValidFrom(end).withOverlapThrough(end));
      source.commit();
      source.write(table, "D|2");
      source.publish();
      assertThat(TestHive.rows(query))
          .as("the parts overlap with the lines")
          .containsExactlyInAnyOrder("2", "3", "4");

      source.merge(table);
      source.write(table, "I|5");
      source.publish();
      assertThat(TestHive.rows(query)).containsExactlyInAnyOrder("3", "4");
      List<String> definition = TestHive.rows("SHOW CREATE TABLE " + source.mergedView(table));
      assertThat(definition).noneMatch(line -> line.contains("staging"));
    }
  }
}
