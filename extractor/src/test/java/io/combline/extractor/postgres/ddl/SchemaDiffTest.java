package io.combline.extractor.postgres.ddl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.extractor.postgres.schema.TableDescription;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each case has the steps before the copy, the steps between two polls, and the outcome. That is
 * the table's new columns, or why it must be copied again. SchemaChangesIT runs such steps on
 * servers.
 */
class SchemaDiffTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''            | ''                                | id a v
          ''            | add c                             | id a v c
          ''            | add c 5                           | id a v c=5
          ''            | drop a                            | id v
          ''            | rename a x, rename v a            | id x a
          ''            | relabel v text                    | id a v
          ''            | vacuum                            | id a v
          ''            | rewrite a int                     | it may have been rewritten
          ''            | rewrite a bigint                  | the type of its column a changed
          ''            | rewrite a bigint, rewrite a int   | it may have been rewritten
          ''            | add c 5, vacuum                   | it may have been rewritten
          ''            | drop a, add c                     | columns were both added and dropped
          ''            | add c, drop c                     | columns were both added and dropped
          ''            | add c infinity                    | its new column c has a default that needs a copy
          ''            | unkey, key                        | its key or replica identity changed
          ''            | republish                         | it may have been out of the publication for a while
          ''            | recreate                          | another table took its name
          unkey         | rename a x                        | id x v
          unkey         | add c                             | its columns changed, and it has no key
          attach empty  | add c                             | id a v c
          attach empty  | attach empty                      | id a v
          attach empty  | attach filled                     | its new partition filled may have come with rows
          attach empty  | detach, attach empty              | a partition was detached or dropped
          attach empty  | rename a x, rename x a            | one of its columns was altered
          """)
  void acceptsOnlyWhatNoHarmfulStepsCouldLeave(String before, String steps, String outcome)
      throws SQLException {
    FakeCatalog catalog = new FakeCatalog();
    TableDescription copied = catalog.after(before);
    SchemaDiff diff = new SchemaDiff(copied.schema(), catalog.after(steps));
    assertThat(
            diff.reasonToRecopy(partition -> partition.name().table().equals("empty"))
                .orElseGet(
                    () ->
                        diff.after().columns().stream()
                            .map(
                                column ->
                                    column.name()
                                        + (column.fill() == null ? "" : "=" + column.fill()))
                            .collect(joining(" "))))
        .isEqualTo(outcome);
  }
}
