package io.combline.extractor.postgres.ddl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.extractor.postgres.partition.KeyType;
import io.combline.extractor.postgres.partition.PartitionProbe;
import io.combline.extractor.postgres.schema.Relation;
import io.combline.extractor.postgres.schema.TableDescription;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each case has the steps before the copy, the steps between two polls, and the outcome. That is
 * the table's new columns, or why it must be copied again. SchemaChangesIT runs such steps on
 * servers.
 */
class SchemaDiffTest {
  /** Every partition was attached, and the table is divided by its first column. */
  private static final class Probe implements PartitionProbe {
    @Override
    public boolean isEmpty(Relation partition) {
      return partition.name().table().equals("empty");
    }

    @Override
    public boolean wasCreatedInPlace(Relation partition) {
      return false;
    }

    @Override
    public boolean mayHaveMovedSince(long relation, int xid) {
      return true;
    }

    @Override
    public Optional<List<KeyColumn>> key(long table, long divided) {
      return Optional.of(List.of(new KeyColumn(1, KeyType.NUMBER)));
    }
  }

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
          ''            | add c infinity                    | id a v c=infinity
          ''            | unkey, key                        | its key or replica identity changed
          ''            | republish                         | it may have been out of the publication for a while
          ''            | recreate                          | another table took its name
          unkey         | rename a x                        | id x v
          unkey         | add c                             | its columns changed, and it has no key
          attach empty  | add c                             | id a v c
          attach empty  | attach empty                      | id a v
          attach empty  | attach filled                     | its new partition filled may have come with rows
          attach empty  | detach, attach empty              | id a v
          attach empty  | rename a x, rename x a            | id a v
          attach empty  | rename a x, rename id a           | two of its columns may have traded names
          """)
  void acceptsOnlyWhatNoHarmfulStepsCouldLeave(String before, String steps, String outcome)
      throws SQLException {
    FakeCatalog catalog = new FakeCatalog();
    TableDescription copied = catalog.after(before);
    SchemaDiff diff = new SchemaDiff(copied.schema(), catalog.after(steps));
    assertThat(
            diff.reasonToRecopy(new Probe(), () -> 1)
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
