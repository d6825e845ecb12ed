package io.combline.extractor.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.spi.Source;
import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

class SourceWithQueriesTest {
  /** A default method would hide the wrapped source's own. */
  @Test
  void inheritsNoDefaultMethod() {
    assertThat(SourceWithQueries.class.getMethods())
        .filteredOn(method -> method.getDeclaringClass() == Source.class)
        .extracting(Method::getName)
        .isEmpty();
  }
}
