package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the DDL cases without a server. {@link DdlCasesIT} shows that real servers agree. */
class DdlCasesTest {
  static Stream<Arguments> cases() {
    return Stream.of("MySQL", "MariaDB")
        .flatMap(flavor -> DdlCase.of(flavor).stream().map(one -> Arguments.of(flavor, one)));
  }

  @ParameterizedTest(name = "{1} on {0}")
  @MethodSource("cases")
  void hasItsEffect(String flavor, DdlCase one) {
    OfflineLog log = new OfflineLog(flavor);
    one.given().forEach(log::run);
    assertThat(log.sink.losses).as("%s", one).isEmpty();
    assertThat(DdlCase.effectOf(() -> one.when().forEach(log::run), log.sink))
        .as("%s on %s %s", one, flavor, log.sink.losses)
        .isEqualTo(one.effect());
  }
}
