package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.hive.Schemas;
import io.combline.hive.States;
import io.combline.hive.views.DesiredCatalog;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CommitLookupTest {
  private final States source = new States("main");
  private final long table = source.create(Schemas.of("items", "*id INT"));
  private final CommitLookup lookup = new CommitLookup(SampleViews.NAMESPACE, source::at);
  private final Cut cut = commitAndCut();

  @Test
  void oldestCommitWithTheCutsSeqnoStandsInForItsExpiredOne() {
    IntStream.range(0, 4).forEach(unused -> source.commit());
    source.stage(table, 1, false);
    IntStream.range(0, 9).forEach(unused -> source.commit());
    for (long oldest = 1; oldest <= 5; oldest++) {
      source.history.headMap(oldest).clear();
      assertThat(lookup.catalogAt(cut, 14).map(DesiredCatalog::commit)).contains(oldest);
    }
    source.history.headMap(6L).clear();
    assertThat(lookup.catalogAt(cut, 14)).isEmpty();
  }

  @Test
  void cutAheadOfStorageIsRefusedUnlessOurOwnCommitHasExpired() {
    Cut ahead = commitAndCut();
    lookup.requireCommitted(ahead, 1);
    source.history.remove(2L);
    assertThatThrownBy(() -> lookup.requireCommitted(ahead, 1))
        .hasMessageContaining("Hive shows commit 2")
        .hasMessageEndingWith("DROP VIEW IF EXISTS main__combline.cut;");
    source.history.clear();
    lookup.requireCommitted(ahead, 1);
  }

  private Cut commitAndCut() {
    return Cut.at(DesiredCatalog.of(SampleViews.NAMESPACE, source.commit()));
  }
}
