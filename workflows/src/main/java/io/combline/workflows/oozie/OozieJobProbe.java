package io.combline.workflows.oozie;

import io.combline.core.ComblineException;
import io.combline.hdfs.control.MergeScripts.Script;
import io.combline.workflows.settings.OozieSettings;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.apache.oozie.client.WorkflowAction;
import org.apache.oozie.client.WorkflowJob;
import org.apache.oozie.client.WorkflowJob.Status;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks Oozie what became of the workflows that claimed scripts. */
public final class OozieJobProbe {
  private static final Logger LOG = LoggerFactory.getLogger(OozieJobProbe.class);
  private static final String RESTART = "Run `combline schedule stop` and `combline schedule`.";

  /**
   * Describes what Oozie knows of a failed script.
   *
   * @param hidesCause whether Beeline failed. Oozie then keeps at most its exit code, and not
   *     Hive's error
   */
  public record Failure(String description, boolean hidesCause) {}

  private final OozieSettings settings;

  public OozieJobProbe(OozieSettings settings) {
    this.settings = settings;
  }

  /** Whether a running script's workflow will not finish it, or not in time. */
  public boolean abandoned(Script script) {
    try {
      return job(script)
          .filter(job -> job.getStatus() == Status.RUNNING && !overdue(job))
          .isEmpty();
    } catch (ComblineException e) {
      LOG.debug("Only the script's age tells whether it is abandoned", e);
      return overdue(Instant.ofEpochMilli(script.offeredAtMillis()));
    }
  }

  public Failure failure(Script script) {
    String name = "Oozie job " + script.holder();
    try {
      return job(script)
          .map(job -> failure(name, job))
          .orElseGet(
              () ->
                  new Failure(
                      name + " started the merge, but Oozie no longer knows that job.", false));
    } catch (ComblineException e) {
      return new Failure(name + " did not finish it. " + e.getMessage(), true);
    }
  }

  private Failure failure(String name, WorkflowJob job) {
    Optional<WorkflowAction> action = action(job);
    String error = action.map(WorkflowAction::getErrorMessage).orElse("").strip();
    String logs =
        action
            .map(WorkflowAction::getExternalId)
            // Oozie 4 gives the id of a MapReduce job, which has its application's number.
            .map(id -> id.replaceFirst("^job_", "application_"))
            .filter(id -> id.startsWith("application_"))
            .map(id -> " Its log: yarn logs -applicationId " + id)
            .orElse("");
    boolean succeeded =
        action.filter(ran -> ran.getStatus() == WorkflowAction.Status.OK).isPresent();
    if (succeeded || error.contains("exit code [")) {
      return new Failure(name + " ran it." + logs, true);
    }
    String what;
    if (!error.isEmpty()) {
      what = "failed: " + error.lines().findFirst().orElseThrow();
    } else if (job.getStatus() == Status.RUNNING && overdue(job)) {
      what = "ran longer than oozie.timeout. Raise it if the table needs longer.";
    } else {
      what = "is " + job.getStatus().name().toLowerCase(Locale.ROOT) + " and left it unfinished.";
    }
    // The coordinator would wait for a suspended workflow for ever.
    String fix = job.getStatus() == Status.SUSPENDED ? "\nIt blocks later runs. " + RESTART : "";
    return new Failure(name + " " + what + logs + fix, false);
  }

  private boolean overdue(WorkflowJob job) {
    return action(job)
        .map(WorkflowAction::getStartTime)
        .filter(start -> overdue(start.toInstant()))
        .isPresent();
  }

  private boolean overdue(Instant start) {
    return start.plus(settings.timeout()).isBefore(Instant.now());
  }

  private static Optional<WorkflowAction> action(WorkflowJob job) {
    return job.getActions().stream()
        .filter(action -> action.getName().equals(Application.MERGE_ACTION))
        .findFirst();
  }

  private Optional<WorkflowJob> job(Script script) {
    return Schedule.connect(settings).workflow(script.holder());
  }
}
