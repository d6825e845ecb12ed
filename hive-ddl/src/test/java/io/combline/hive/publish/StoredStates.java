package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.NameRule;
import io.combline.core.model.Segment;
import io.combline.core.model.SourceState;
import io.combline.core.util.Clock;
import io.combline.hive.HiveJobs;
import io.combline.hive.States;
import io.combline.hive.TestHive;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.session.HiveSession;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.views.DesiredCatalog;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** States with their files in HDFS, and the HiveViews that publishes them. */
final class StoredStates extends States implements AutoCloseable {
  final URI location;
  HiveSettings settings = TestHive.settings();
  HiveViews hiveViews;

  /** Runs in place of each wait of a publish, since no result may depend on one. */
  Runnable inWaits = () -> {};

  StoredStates() {
    this(TestHive.uniqueName(), "a folder");
  }

  StoredStates(String source, String folder) {
    super(source);
    location =
        new Path(new Path(TestServers.cluster().hdfsUri()), "/" + folder + "/" + source).toUri();
    hiveViews = newViews();
  }

  HiveViews newViews() {
    return new HiveViews(
        settings, source, location, this::at, new CutClock(Clock.SYSTEM, nanos -> inWaits.run()));
  }

  HiveJobs newJobs() {
    return new HiveJobs(settings, source, location);
  }

  void restartViews() {
    hiveViews.close();
    hiveViews = newViews();
  }

  void publish() {
    hiveViews.publish(commit());
  }

  /** Reconciles as an owner does, which is only if an audit finds something wrong. */
  void reconcile() {
    if (!hiveViews.looksIntact()) {
      hiveViews.reconcile(latest());
    }
  }

  /** Stages lines, each {@code op|columns}, in the next commit's transaction. */
  void write(long id, String... lines) {
    Segment segment =
        stage(id, lines.length, Arrays.stream(lines).anyMatch(line -> line.startsWith("U")));
    List<String> numbered = new ArrayList<>();
    for (String line : lines) {
      numbered.add(
          line.replaceFirst("\\|", "|" + transaction() + "|" + (numbered.size() + 1) + "|"));
    }
    String folder = Folder.segment(id, segment.version(), segment.id()).path();
    TestHive.write(location, folder + "/block-" + transaction() + ".csv", numbered);
  }

  /** Merges all that is committed, and keeps the part if it has a file with anything in it. */
  void merge(long id) throws IOException {
    MergePlan plan = planMerge(id);
    try (HiveJobs jobs = newJobs();
        HiveSession session = HiveSession.open(settings)) {
      session.runScript(jobs.mergeScript(plan));
    }
    finishMerge(plan);
  }

  void finishMerge(MergePlan plan) throws IOException {
    Folder part = Folder.part(plan.tableId(), plan.input().newest().number(), plan.newPart());
    FileStatus[] files = TestHive.hdfs().listStatus(new Path(new Path(location), part.path()));
    for (FileStatus file : files) {
      // A branch of a union that gave no rows leaves an empty folder.
      if (file.isDirectory()) {
        assertThat(TestHive.hdfs().listStatus(file.getPath())).isEmpty();
      }
    }
    merged(plan, Arrays.stream(files).mapToLong(FileStatus::getLen).sum());
  }

  String internal(String name) {
    return NameRule.internalDatabase(source) + "." + name;
  }

  /** Puts back the cut that a query would have fetched at an earlier commit. */
  void showCutOf(SourceState state) {
    Namespace namespace = new Namespace(source, location);
    DesiredCatalog desired = DesiredCatalog.of(namespace, state);
    TestHive.session()
        .execute(
            new ViewStatements(namespace)
                .moveCut(Cut.at(desired), new Refusals().rightTokens(desired)));
  }

  String mergedView(long id) {
    return view(id).replace(".", NameRule.MERGED_SUFFIX + ".");
  }

  /** The seqno that queries see. */
  long cut() {
    return Long.parseLong(TestHive.rows("SELECT seqno FROM " + internal("cut")).get(0));
  }

  List<String> rows(long id) {
    return TestHive.rows("SELECT * FROM " + view(id));
  }

  @Override
  public void close() {
    hiveViews.close();
  }
}
