package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.extractor.testing.Case;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CasesIT {
  /** The tables that a case costs a new copy. All others follow the log. */
  private static final Map<String, String> COPIED_AGAIN =
      Map.of(
          "add-column",
          "lamp",
          "composite-nested",
          "diary person spans",
          "inheritance",
          "parent",
          "enums-domains",
          "forecast",
          "identity-index",
          "badge");

  static Stream<Arguments> cases() {
    return TestServers.postgresServers().stream()
        .flatMap(
            server ->
                Stream.concat(Case.postgres().stream(), Case.postgresLogOnly().stream())
                    .map(one -> Arguments.of(server, one)));
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("cases")
  void endsEqualToItsSource(Database server, Case one) throws Exception {
    try (Db db = new Db(server, Case.statements(one.setUp()));
        Mirror mirror = new Mirror(db)) {
      mirror.verify("");
      db.run(Case.statements(one.stream()));
      mirror.verify(COPIED_AGAIN.getOrDefault(one.name(), ""));
      boolean bySnapshots = one.name().equals("generated-columns") && !db.isNew();
      assertThat(mirror.tables.values())
          .isNotEmpty()
          .map(table -> table.schema)
          .allMatch(
              schema ->
                  schema.unlogged().isPresent()
                      == (bySnapshots || schema.name().table().equals("keyless")));
    }
  }
}
