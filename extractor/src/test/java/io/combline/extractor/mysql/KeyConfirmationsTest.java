package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.VirtualColumn;
import io.combline.extractor.mysql.schema.ColumnTraits;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The reader is in a backlog, and the catalog is read at its end. */
class KeyConfirmationsTest {
  private static final TableName CHILD = new TableName("shop", "c");
  private static final String KEY =
      "CONSTRAINT n FOREIGN KEY (a) REFERENCES p (id) ON DELETE CASCADE";
  private static final String EXACT = "n(a) -> p(id) CASCADE/NONE";
  private static final List<String> TABLES =
      List.of(
          "CREATE TABLE p (id CHAR(2) PRIMARY KEY) COLLATE latin1_bin",
          "CREATE TABLE c (id INT PRIMARY KEY, a CHAR(2), b INT, g INT AS (id), "
              + KEY
              + ") COLLATE latin1_bin",
          "CREATE TABLE leaf (a INT, FOREIGN KEY (a) REFERENCES c (id) ON DELETE CASCADE)");

  @Test
  void factsOfFormatOneAreAssumedAndStoredOnlyAtTheEnd() {
    OfflineLog log = upgraded();
    TableSchema stored = stored(log);
    TableSchema assumed = log.tables.schema(CHILD).orElseThrow();

    assertThat(KeyOutlines.of(assumed)).containsExactly(EXACT);
    assertThat(ColumnTraits.of(assumed.column(2)).collation()).isEqualTo("latin1_bin");
    assertThat(VirtualColumn.over(assumed, List.of(2))).isEmpty();
    assertThat(VirtualColumn.over(assumed, List.of(1)).get(0).inputs())
        .containsExactly(assumed.column(1));
    assertThat(stored.columns()).isEqualTo(OfflineLog.inFormatOne(assumed).columns());

    log.run("ALTER TABLE c COMMENT ''");
    log.run("ALTER TABLE c ALTER b SET DEFAULT 1");
    assertThat(KeyOutlines.of(stored(log))).containsExactly("n() -> p(id) UNKNOWN/NONE");

    log.reachEnd();
    assertThat(KeyOutlines.of(stored(log))).containsExactly(EXACT);
    assertThat(stored(log).attributes()).isEqualTo(log.present.get(CHILD).attributes());
    assertThat(stored(log).column(2)).isEqualTo(log.present.get(CHILD).column(2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # DDL                                                     | lost after a cascade
          ALTER TABLE c ADD z INT, DROP b                           | ''
          ALTER TABLE p ADD z INT                                   | ''
          ALTER TABLE c ADD FOREIGN KEY (b) REFERENCES leaf (a)     | ''
          ALTER TABLE c DROP FOREIGN KEY n                          | c leaf
          ALTER TABLE c DROP CONSTRAINT formerly_unnamed            | c leaf
          ALTER TABLE c MODIFY a CHAR(2) COLLATE latin1_general_ci  | c leaf
          ALTER TABLE c CHANGE a b CHAR(2), CHANGE b a INT          | c leaf
          ALTER TABLE c RENAME COLUMN a TO z                        | c leaf
          ALTER TABLE p RENAME COLUMN id TO z                       | c leaf
          RENAME TABLE c TO d                                       | d leaf
          """)
  void ddlThatMayHaveChangedAFactCostsACopyOnlyAfterACascade(String ddl, String lost) {
    OfflineLog unused = upgraded();
    unused.run(ddl);
    unused.endTransaction();
    assertThat(unused.sink.losses).isEmpty();

    for (boolean restarts : List.of(false, true)) {
      OfflineLog log = upgraded();
      log.tables.cascadedInto(CHILD);
      log.endTransaction();
      OfflineLog later = restarts ? log.restarted() : log;
      later.run(ddl);
      later.endTransaction();
      assertThat(String.join(" ", later.sink.waiting.stream().map(TableName::table).toList()))
          .isEqualTo(lost);
    }
  }

  @Test
  void ddlAfterTheEndCostsNoCopy() {
    OfflineLog log = upgraded();
    log.tables.cascadedInto(CHILD);
    log.reachEnd();
    OfflineLog later = log.restarted();
    later.run("ALTER TABLE c DROP FOREIGN KEY n");
    later.endTransaction();

    assertThat(later.sink.losses).isEmpty();
  }

  @Test
  void aLaterRunConfirmsAtTheEndThatAnEarlierOneSawIfTheCatalogIsTheSame() {
    OfflineLog same = upgraded().restarted();
    same.endTransactionAt(1000);
    assertThat(KeyOutlines.of(stored(same))).containsExactly(EXACT);

    OfflineLog first = upgraded();
    first.present.putAll(created("ALTER TABLE c DROP FOREIGN KEY n").schemas());
    OfflineLog changed = first.restarted();
    changed.endTransactionAt(1000);
    assertThat(KeyOutlines.of(stored(changed))).containsExactly("n() -> p(id) UNKNOWN/NONE");
  }

  @Test
  void aKeyWhoseActionTheCatalogLacksStaysUnknown() {
    OfflineLog log =
        upgraded(
            "ALTER TABLE c DROP FOREIGN KEY n",
            "ALTER TABLE c ADD " + KEY.replace("DELETE", "UPDATE"));

    assertThat(KeyOutlines.of(log.tables.schema(CHILD).orElseThrow()))
        .containsExactly("n() -> p(id) UNKNOWN/NONE");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # What the log showed | what the server did | lost
          ON DELETE CASCADE     | ON DELETE CASCADE   | false
          ON DELETE CASCADE     | ON DELETE SET NULL  | true
          ON DELETE CASCADE     | ''                  | true
          ''                    | ON UPDATE CASCADE   | true
          """)
  void theCatalogMustAgreeWithTheDdlAtTheEnd(String logged, String done, boolean lost) {
    String add =
        "ALTER TABLE c ADD FOREIGN KEY (b) REFERENCES c (id) ON DELETE SET NULL, ADD FOREIGN KEY (b) REFERENCES leaf (a) ";
    OfflineLog log = created();
    log.present.putAll(created(add + done).schemas());
    log.run(add + logged);
    log.endTransaction();
    OfflineLog later = log.restarted();
    assertThat(later.sink.losses).isEmpty();

    later.reachEnd();
    assertThat(later.sink.waiting.contains(CHILD)).isEqualTo(lost);
  }

  private static OfflineLog created(String... more) {
    OfflineLog log = new OfflineLog("MySQL");
    TABLES.forEach(log::run);
    List.of(more).forEach(log::run);
    return log;
  }

  /** Starts from format 1, with a catalog that shows the effect of some later statements. */
  private static OfflineLog upgraded(String... later) {
    OfflineLog log = new OfflineLog("MySQL");
    log.present.putAll(created(later).schemas());
    created().schemas().values().forEach(table -> log.follow(OfflineLog.inFormatOne(table)));
    log.endTransaction();
    return log;
  }

  private static TableSchema stored(OfflineLog log) {
    return log.schemas().get(CHILD);
  }
}
