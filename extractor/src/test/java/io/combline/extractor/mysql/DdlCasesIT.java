package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.TableSchema;
import io.combline.extractor.testing.MemoryTable;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the DDL cases on real servers, whose catalogs and rows must match each stated effect. */
@Tag("long")
class DdlCasesIT {
  static Stream<Arguments> cases() {
    return TestServers.databases().stream()
        .flatMap(
            server -> DdlCase.of(server.toString()).stream().map(one -> Arguments.of(server, one)));
  }

  @ParameterizedTest(name = "{1} on {0}", autoCloseArguments = false)
  @MethodSource("cases")
  void theServerAgrees(Database server, DdlCase one) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      one.given().forEach(sql::run);
      replica.verify(server, "");
      one.when().forEach(sql::run);
      assertThat(DdlCase.effectOf(replica::catchUp, replica.sink))
          .as("%s on %s", one, server)
          .isEqualTo(one.effect());
      replica.verify(server);
      for (MemoryTable table : replica.sink.tables.values()) {
        TableSchema inCatalog = replica.source.describe(table.schema().name()).orElseThrow();
        assertThat(table.schema().columns())
            .map(DdlCase::type)
            .as("%s on %s", one, server)
            .isEqualTo(inCatalog.columns().stream().map(DdlCase::type).toList());
      }
    }
  }
}
