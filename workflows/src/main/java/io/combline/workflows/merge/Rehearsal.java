package io.combline.workflows.merge;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Position;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.RowSink;
import io.combline.hdfs.TableFolders;
import io.combline.hdfs.io.Kerberos;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.manifest.ManifestWriter;
import io.combline.hive.HiveJobs;
import io.combline.hive.publish.HiveRemoval;
import io.combline.hive.publish.HiveViews;
import io.combline.hive.session.HiveSession;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.Policy;
import io.combline.workflows.state.Draft;
import io.combline.workflows.state.TransactionsTable;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Takes one row from a block through a merge to its deletion, to show that all of that is allowed.
 */
public final class Rehearsal {
  private static final Pattern DENIED_USER = Pattern.compile("Permission denied: user=([\\w.-]+)");

  private Rehearsal() {}

  /** Leaves nothing behind, unless deleting is what fails. */
  public static Finding run(Storage storage, HiveSettings hive, Policy.Merging policy) {
    try {
      return storage.withScratchFolder(folder -> run(folder, hive, policy));
    } catch (ComblineException e) {
      String text = "A trial of writing, merging and deleting failed. " + e.getMessage();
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

  private static Finding run(SourceFolder folder, HiveSettings settings, Policy.Merging policy) {
    String source = "combline_check_" + UUID.randomUUID().toString().substring(0, 8);
    SourceState state = commitOneRow(source, folder);
    TableFileSet fileSet = state.table(SourceState.TRANSACTIONS).map(Table::served).orElseThrow();
    MergePlan plan =
        new MergePlan(
            SourceState.TRANSACTIONS, fileSet, state.commit(), state.seqno(), 1, List.of());
    try (HiveRemoval removal = HiveRemoval.prepare(settings, source, folder.location());
        HiveViews hive =
            new HiveViews(settings, source, folder.location(), commit -> Optional.empty());
        HiveJobs jobs = new HiveJobs(settings, source, folder.location());
        HiveSession session = HiveSession.open(settings)) {
      try {
        hive.reconcile(state);
        session.runScript(policy.inQueue(jobs.mergeScript(plan)));
      } finally {
        removal.run();
      }
    }
    long rows = new TableFolders(folder).adopt(plan.outputs().get(0), fileSet.schema()).rows();
    return rows == 1
        ? Finding.ok("Combline wrote a row, Hive merged it, and Combline deleted the result.")
        : Finding.failed(
            "Hive merged one row into %d.".formatted(rows),
            "Check that Hive reaches the same files under " + folder.location().resolve("."));
  }

  private static SourceState commitOneRow(String source, SourceFolder folder) {
    Position nowhere = new Position("");
    Draft draft = new Draft(TransactionsTable.firstState(source, nowhere, false));
    RowSink rows = draft.block().file(SourceState.TRANSACTIONS, TransactionsTable.VERSION);
    new TransactionsTable().write(rows, 1, 0, new byte[0], 0);
    draft.block().endTransaction();
    Draft.Sealed sealed = draft.seal(nowhere, System.currentTimeMillis());
    new ManifestWriter(folder).commit(sealed.state(), sealed.files());
    sealed.block().close();
    return sealed.state();
  }
}
