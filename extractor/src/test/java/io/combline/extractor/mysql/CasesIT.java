package io.combline.extractor.mysql;

import io.combline.extractor.testing.Case;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays each case, and holds it to the re-copies that it may cause. */
class CasesIT {
  /** Every other case must do without a re-copy. */
  private static final Map<String, String> RECOPIED =
      Map.ofEntries(
          Map.entry("change-key", "seat"),
          Map.entry("convert-charset", "mislabelled"),
          Map.entry("enum-reorder", "job"),
          Map.entry("foreign-key-cascade", "fruit tree"),
          Map.entry("foreign-key-cascade-2", "depot part"),
          Map.entry("generated-columns", "tile"),
          Map.entry("narrow-column", "reading"),
          Map.entry("row-image-minimal", "sensor"),
          Map.entry("row-image-noblob", "article"));

  /** A case may also name them itself, for both servers or for one. */
  private static final String DECLARED = "(?m)^-- @recopied(?:-on-%s)? (.*)$";

  /** The rows of a cascade are found by the engine, whose own tests replay those cases. */
  private static Stream<Case> withoutCascades() {
    return Case.mysqlLogOnly().stream().filter(one -> !one.name().startsWith("cascade"));
  }

  static Stream<Arguments> cases() {
    return TestServers.databases().stream()
        .flatMap(
            server ->
                Stream.concat(Case.all().stream(), withoutCascades())
                    .filter(one -> one.runsOn(server))
                    .map(one -> Arguments.of(server, one)));
  }

  @ParameterizedTest(name = "{1} on {0}", autoCloseArguments = false)
  @MethodSource("cases")
  void endsEqualToItsSource(Database server, Case one) {
    try (Sql sql = Sql.create(server, one.database())) {
      sql.script(one.setUp());
      try (Replica replica = new Replica(sql.source())) {
        sql.script(one.stream());
        Matcher declared = Pattern.compile(DECLARED.formatted(server)).matcher(one.setUp());
        replica.verify(
            server, declared.find() ? declared.group(1) : RECOPIED.getOrDefault(one.name(), ""));
      }
    }
  }
}
