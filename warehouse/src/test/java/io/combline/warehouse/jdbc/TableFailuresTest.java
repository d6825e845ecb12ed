package io.combline.warehouse.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException;
import io.combline.core.util.TemporaryFiles;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableFailuresTest {
  @Test
  void aBugIsOursAndConcernsOneTable() {
    assertThat(TableFailures.of(() -> List.of().iterator().remove()).orElseThrow())
        .contains("a fault of its own", "UnsupportedOperationException");
  }

  @Test
  void aFullHeapConcernsOneTable() {
    Runnable step =
        () -> {
          throw new OutOfMemoryError();
        };
    assertThat(TableFailures.of(step).orElseThrow()).contains("-Xmx");
  }

  @Test
  void aFullTemporaryFolderConcernsOneTable() {
    Runnable step =
        () -> {
          throw TemporaryFiles.failure(new IOException("No space left on device"));
        };
    assertThat(TableFailures.of(step).orElseThrow()).contains("No space left", "java.io.tmpdir");
  }

  @Test
  void anOutageEndsTheBatch() {
    ComblineException outage = ComblineException.outside("down", null);
    Runnable step =
        () -> {
          throw outage;
        };
    assertThatThrownBy(() -> TableFailures.of(step)).isSameAs(outage);
  }
}
