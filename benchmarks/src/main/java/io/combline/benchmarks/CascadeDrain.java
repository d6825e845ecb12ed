package io.combline.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Drains a backlog in which one change in ten is a cascading delete, beside the same statements on
 * tables that have no foreign key.
 */
final class CascadeDrain {
  private static final int CHANGES_PER_ROUND = 100;
  private static final int CHILDREN_PER_PARENT = 3;

  private CascadeDrain() {}

  static void run(Rig rig, Report report) throws Exception {
    String work = "Drain MySQL, one change in ten a cascading delete";
    List<Double> plain = drain(rig, false, heap -> {});
    List<Double> cascading = drain(rig, true, heap -> report.fact(work + ": heap", heap + " MiB"));
    for (int run = 0; run < plain.size(); run++) {
      report.time(work, cascading.get(run), "Combline without the foreign key", plain.get(run));
    }
  }

  /** Gives the seconds of each run. */
  private static List<Double> drain(Rig rig, boolean cascades, LongConsumer heaps)
      throws Exception {
    long rounds = rig.effort().scaled(5_000_000) / CHANGES_PER_ROUND;
    // The backlog deletes half of the parents.
    ParentAndChild tables =
        new ParentAndChild(rig.origin(SourceKind.MYSQL), "cascading", 20 * rounds, 119);
    long children = CHILDREN_PER_PARENT * tables.parents();
    tables.create(children, cascades);
    List<BenchmarkProject> projects = new ArrayList<>();
    for (int run = 0; run < rig.effort().runs(); run++) {
      projects.add(new BenchmarkProject(rig, tables.origin(), tables.schema()));
      projects.get(run).run("sync");
    }
    tables.origin().repeat(rounds, round(tables, children));
    List<Double> seconds = new ArrayList<>();
    for (BenchmarkProject project : projects) {
      seconds.add(project.drain());
      heaps.accept(project.heap());
      tables.requireFollowed(rig, project);
      project.delete();
    }
    return seconds;
  }

  /**
   * Gives ten transactions of ten rows: four insert children, four update those, one updates
   * parents and one deletes parents. The new children go to parents that are still there, so a
   * later delete finds children both in the base and among the staged lines.
   */
  private static String round(ParentAndChild tables, long children) {
    List<String> statements = new ArrayList<>();
    String survivor = tables.parentNumber("r * 10 + 11 + n * 7919 % " + (tables.parents() / 2 - 1));
    for (int offset = 0; offset < 40; offset += 10) {
      String before = "%d + r * 40".formatted(children + offset);
      statements.add(
          TableShape.insert(tables.child(), "n, " + survivor + ", " + tables.text(), before, 10));
      statements.add(
          "UPDATE %s SET c = reverse(c) WHERE id BETWEEN %2$s + 1 AND %2$s + 10"
              .formatted(tables.child(), before));
    }
    String tenParents =
        "helper.numbers STRAIGHT_JOIN %s ON i <= 10 AND id = %s"
            .formatted(tables.parent(), tables.parentNumber("r * 10 + i"));
    statements.add("UPDATE " + tenParents + " SET k = k + 1");
    statements.add("DELETE " + tables.parent() + " FROM " + tenParents);
    return statements.stream().map(statement -> statement + "; COMMIT;").collect(joining(" "));
  }
}
