package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.hive.catalog.ViewName;
import org.junit.jupiter.api.Test;

class RefusalsTest {
  @Test
  void stuckViewKeepsItsFormerTableUntilItIsReplaced() {
    ViewName view = new ViewName("main_shop__merged", "orders");
    Refusals first = new Refusals();
    first.stuck(1, view);
    Refusals next = first.toRetry(name -> true);
    next.stuck(2, view);
    assertThat(next.stuckViewOf(1)).contains(view);
    assertThat(next.toRetry(name -> false).stuckViewOf(1)).isEmpty();
    next.accepted(view);
    assertThat(next.stuckViewOf(1)).isEmpty();
    assertThat(next.stuckViewOf(2)).isEmpty();
  }
}
