package io.combline.cli.check;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.util.Clock;
import io.combline.engine.state.TrialCommit;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.TableFolders;
import io.combline.hdfs.io.Kerberos;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.hive.HiveJobs;
import io.combline.hive.publish.HiveRemoval;
import io.combline.hive.publish.HiveViews;
import io.combline.hive.publish.StatementTrial;
import io.combline.hive.session.HiveSession;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.settings.MergeSettings;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Writes one row, publishes it, has Hive merge it, and deletes the result. That takes a statement
 * of every kind that Combline issues, and so shows that Combline and Hive have all the permissions
 * that they need.
 */
final class TrialMerge {
  private static final Pattern DENIED_USER = Pattern.compile("Permission denied: user=([\\w.-]+)");

  /** A merge into several parts asks more of Hive. The row, whose key is 1, goes into the first. */
  private static final List<List<String>> TWO_PARTS = List.of(List.of("2"));

  private TrialMerge() {}

  /** Runs the test. It leaves nothing behind, unless deleting is the step that fails. */
  static Finding run(Storage storage, HiveSettings hive, MergeSettings merges) {
    try {
      return storage.withScratchFolder(folder -> run(folder, hive, merges));
    } catch (ComblineException e) {
      String text = "A trial of writing, merging and deleting failed. " + e.getMessage();
      if (text.contains("HiveAccessControlException")) {
        return Finding.failed(
            text,
            "Give Combline's user all privileges on the databases combline_check_* and SOURCE_*, and on %s."
                .formatted(storage.location()));
      }
      if (!text.contains("Permission denied")) {
        return Finding.failed(
            text, "See HiveServer2's log, and whether the user may create databases.");
      }
      String hiveUser =
          DENIED_USER
              .matcher(e.getMessage())
              .results()
              .map(found -> found.group(1))
              .filter(user -> !user.equals(Kerberos.user()))
              .findFirst()
              .orElse("hive");
      return Finding.failed(
          text,
          """
          Hive and Combline must each be able to change the other's files. Run:
          hdfs dfs -setfacl -R -m user:%1$s:rwx,default:user:%1$s:rwx,default:user:%2$s:rwx,other::---,default:other::--- '%3$s'\
          """
              .formatted(hiveUser, Kerberos.user(), storage.location().getPath()));
    }
  }

  private static Finding run(SourceFolder folder, HiveSettings settings, MergeSettings merges) {
    String source = "combline_check_" + UUID.randomUUID().toString().substring(0, 8);
    SourceState state = TrialCommit.commitOneRow(source, new FolderStorage(folder), Clock.SYSTEM);
    TableFileSet fileSet = state.table(SourceState.TRANSACTIONS).map(Table::served).orElseThrow();
    MergePlan plan =
        new MergePlan(
            SourceState.TRANSACTIONS, fileSet, state.commit(), state.seqno(), 1, TWO_PARTS);
    Part written;
    Optional<Finding> advice;
    try (HiveRemoval removal = HiveRemoval.prepare(settings, source, folder.location());
        HiveViews views =
            new HiveViews(settings, source, folder.location(), commit -> Optional.empty());
        HiveJobs hive = new HiveJobs(settings, source, folder.location());
        HiveSession session = HiveSession.open(settings)) {
      try {
        views.reconcile(state);
        if (!views.refusals().isEmpty()) {
          throw ComblineException.outside(String.join("\n", views.refusals().values()), null);
        }
        session.runScript(merges.inQueue(hive.mergeScript(plan)));
        written = new TableFolders(folder).adopt(plan.outputs().get(0), fileSet.schema());
        advice = StatementTrial.run(settings, source, folder.location(), plan, written);
      } finally {
        removal.run();
      }
    }
    long rows = written.rows();
    return rows == 1
        ? advice.orElse(
            Finding.ok("Combline wrote a row, Hive merged it, and Combline deleted the result."))
        : Finding.failed(
            "Hive merged one row into %d.".formatted(rows),
            "Check that Hive reaches the same files under " + folder.location().resolve("."));
  }
}
