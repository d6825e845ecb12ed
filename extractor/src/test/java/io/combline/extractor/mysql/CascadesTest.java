package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.cascade.Reference;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In each test, leaf refers to middle, and middle refers to top. */
class CascadesTest {
  private static final TableName TOP = new TableName("shop", "top");
  private static final TableName MIDDLE = new TableName("shop", "middle");
  private static final String CHILD =
      "CREATE TABLE %s (id INT, KEY (id), FOREIGN KEY (id) REFERENCES %s (id) %s)";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # middle's action    | leaf's action       | change of top | tables to copy
          ''                   | ON DELETE CASCADE   | delete        | ''
          ON DELETE RESTRICT   | ON DELETE CASCADE   | delete        | ''
          ON DELETE NO ACTION  | ON DELETE CASCADE   | delete        | ''
          ON DELETE CASCADE    | ''                  | delete        | middle
          ON DELETE CASCADE    | ON DELETE CASCADE   | delete        | leaf middle
          ON DELETE SET NULL   | ON UPDATE CASCADE   | delete        | leaf middle
          ON UPDATE CASCADE    | ON DELETE CASCADE   | delete        | ''
          ON DELETE CASCADE    | ON UPDATE CASCADE   | id            | ''
          ON UPDATE CASCADE    | ON UPDATE CASCADE   | id            | leaf middle
          ON UPDATE SET NULL   | ON DELETE CASCADE   | id            | middle
          ON UPDATE CASCADE    | ON UPDATE CASCADE   | note          | ''
          """)
  void aChangeReachesTheTablesThatItMayCascadeTo(
      String middle, String leaf, String change, String copied) {
    OfflineLog log = new OfflineLog("MySQL");
    log.run("CREATE TABLE top (id INT PRIMARY KEY, note INT)");
    log.run(CHILD.formatted("middle", "top", middle));
    log.run(CHILD.formatted("leaf", "middle", leaf));
    if (change.equals("delete")) {
      log.cascades.deleted(TOP);
    } else {
      log.cascades.updated(TOP, change::equals);
    }
    assertThat(toCopy(log)).isEqualTo(copied);
  }

  @Test
  void aCascadeIsTracedThroughAnExcludedTable() {
    OfflineLog log = withExcludedMiddle();
    assertThat(log.cascades.referencesTo(TOP)).extracting(Reference::child).containsExactly(MIDDLE);
    assertThat(toCopy(log)).isEmpty();
    log.cascades.deleted(TOP);
    assertThat(toCopy(log)).isEqualTo("leaf");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ALTER TABLE middle ADD note INT                    | ''
          ALTER TABLE middle DROP FOREIGN KEY middle_ibfk_1  | leaf
          RENAME TABLE middle TO centre                      | centre leaf
          """)
  void ddlOfAnExcludedParentCostsACopyIfItMayHideEarlierCascades(String ddl, String copied) {
    OfflineLog log = withExcludedMiddle();
    log.catalog.put(new TableName("shop", "centre"), log.catalog.get(MIDDLE));
    log.run(ddl);
    assertThat(toCopy(log)).isEqualTo(copied);
  }

  @Test
  void aRenameAboveAnExcludedTableMayHideEarlierCascades() {
    OfflineLog log = new OfflineLog("MySQL", "shop.middle");
    log.run("CREATE TABLE before_top (id INT PRIMARY KEY)");
    log.catalog.putAll(withExcludedMiddle().catalog);
    log.run(CHILD.formatted("leaf", "middle", "ON DELETE CASCADE"));
    log.run("RENAME TABLE before_top TO top");
    assertThat(toCopy(log)).isEqualTo("leaf");
  }

  @Test
  void aParentThatCannotBeReadCostsItsChildACopy() {
    OfflineLog log = withExcludedMiddle();
    log.catalog.put(MIDDLE, Optional.empty());
    log.cascades.referencesTo(TOP);
    assertThat(log.sink.losses)
        .singleElement()
        .asString()
        .startsWith("leaf: its parent shop.middle cannot be watched");
  }

  @Test
  void aTableThatRefersToItselfEndsTheSearch() {
    OfflineLog log = new OfflineLog("MariaDB");
    log.run(CHILD.formatted("top", "top", "ON DELETE CASCADE"));
    log.cascades.deleted(TOP);
    assertThat(toCopy(log)).isEqualTo("top");
  }

  private static OfflineLog withExcludedMiddle() {
    OfflineLog log = new OfflineLog("MySQL", "shop.top", "shop.middle");
    log.catalog.put(
        MIDDLE,
        Optional.of(
            List.of(
                new ForeignKey(
                    "middle_ibfk_1",
                    List.of(),
                    TOP,
                    List.of("id"),
                    ForeignKey.Action.CASCADE,
                    ForeignKey.Action.NONE))));
    log.run(CHILD.formatted("leaf", "middle", "ON DELETE CASCADE"));
    return log;
  }

  private static String toCopy(OfflineLog log) {
    return log.sink.waiting.stream().map(TableName::table).collect(Collectors.joining(" "));
  }
}
