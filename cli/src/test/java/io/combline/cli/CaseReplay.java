package io.combline.cli;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.combline.extractor.testing.Case;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs many cases side by side, each in a schema of its own, so that they share one project. */
final class CaseReplay implements AutoCloseable {
  private final Path folder;
  private final Map<Schema, Case> cases = new LinkedHashMap<>();
  private boolean hasClient = true;

  CaseReplay(Path folder) {
    this.folder = folder;
  }

  static List<Database> servers() {
    return Stream.concat(TestServers.databases().stream(), TestServers.postgresServers().stream())
        .toList();
  }

  /** Sends MySQL's scripts through JDBC, for a server that was installed without its client. */
  void useJdbc() {
    hasClient = false;
  }

  /** Shares the cases out between the two servers of a kind. */
  static boolean isFirstChoice(Case one, Database server) {
    List<Database> able =
        (server.isPostgres() ? TestServers.postgresServers() : TestServers.databases())
            .stream().filter(one::runsOn).toList();
    return able.get(Math.floorMod(one.name().hashCode(), able.size())) == server;
  }

  /** Runs each case's first half, and gives the project a source for each server. */
  void setUp(
      Project project,
      List<Database> servers,
      Function<Database, List<Case>> known,
      BiPredicate<Case, Database> chosen)
      throws IOException {
    for (Database server : servers) {
      List<Schema> selected = new ArrayList<>();
      for (Case one : known.apply(server)) {
        if (one.runsOn(server) && chosen.test(one, server)) {
          Schema schema = Schema.create(server, one.database());
          cases.put(schema, one);
          run(schema, one.setUp());
          selected.addAll(schemas(schema, one));
        }
      }
      if (!selected.isEmpty()) {
        project.source(selected.toArray(Schema[]::new));
      }
    }
    assumeFalse(cases.isEmpty(), "none of the chosen cases is for these servers");
  }

  /** Runs the cases' steps, with a sync after each. */
  void stream(Runnable sync, Runnable merge) throws IOException {
    // The cases end in the same round, so that one's merge takes in no other's last step.
    int rounds = cases.values().stream().mapToInt(one -> one.steps().size()).max().orElseThrow();
    for (int left = rounds; left > 0; left--) {
      boolean merges = false;
      for (Map.Entry<Schema, Case> one : cases.entrySet()) {
        List<Case.Step> steps = one.getValue().steps();
        if (steps.size() >= left) {
          Case.Step step = steps.get(steps.size() - left);
          run(one.getKey(), step.script());
          merges |= step.merges();
        }
      }
      sync.run();
      if (merges) {
        merge.run();
      }
    }
  }

  /** Returns each case by the schema that it runs in. */
  Map<Schema, Case> cases() {
    return cases;
  }

  /** Returns the cases' own schemas and those that they make. */
  List<Schema> schemas() {
    return cases.entrySet().stream()
        .flatMap(one -> schemas(one.getKey(), one.getValue()).stream())
        .toList();
  }

  private static List<Schema> schemas(Schema own, Case one) {
    return Stream.concat(
            Stream.of(own), one.otherSchemas().stream().map(name -> new Schema(own.server(), name)))
        .toList();
  }

  private void run(Schema schema, String script) throws IOException {
    if (schema.server().isPostgres()) {
      schema.execute(Case.statements(script));
    } else if (hasClient) {
      schema
          .server()
          .runScript(schema.name(), Files.writeString(folder.resolve("case.sql"), script));
    } else {
      String url =
          "jdbc:mariadb://127.0.0.1:%d/%s?allowPublicKeyRetrieval=true&allowMultiQueries=true"
              .formatted(schema.server().port(), schema.name());
      Schema.execute(() -> DriverManager.getConnection(url, schema.server().user(), ""), script);
    }
  }

  /** Extensions and further schemas have fixed names, which the next test needs again. */
  @Override
  public void close() {
    schemas().stream()
        .filter(schema -> schema.server().isPostgres())
        .forEach(schema -> schema.execute("DROP SCHEMA IF EXISTS " + schema.name() + " CASCADE"));
  }
}
