package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.combline.core.ComblineException;
import io.combline.core.spi.IncompleteLogException;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.UnknownServerException;

/** Assertions on failures. */
final class Faults {
  private Faults() {}

  static ComblineException assertFails(
      ComblineException.Fault fault, String text, Runnable action) {
    ComblineException failure = assertThrows(ComblineException.class, action::run);
    assertThat(failure.getMessage()).contains(text);
    assertThat(failure.fault()).as(failure.getMessage()).isEqualTo(fault);
    assertThat(failure).isNotInstanceOf(LogGapException.class);
    return failure;
  }

  static void assertHeld(Runnable action, String... texts) {
    assertThatThrownBy(action::run)
        .isInstanceOf(UnknownServerException.class)
        .hasMessageContainingAll(texts);
  }

  static void assertIncomplete(String text, Runnable action) {
    assertThatThrownBy(action::run)
        .isInstanceOf(IncompleteLogException.class)
        .hasMessageContaining(text);
  }

  static void assertGap(String text, Runnable action) {
    assertThatThrownBy(action::run).isInstanceOf(LogGapException.class).hasMessageContaining(text);
  }
}
