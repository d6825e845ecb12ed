package io.combline.workflows.oozie;

import io.combline.core.ComblineException;
import io.combline.hdfs.control.MergeScripts;
import io.combline.hdfs.control.MergeScripts.Script;
import io.combline.hdfs.control.MergeScripts.Stage;
import io.combline.hdfs.control.OozieFolder;
import io.combline.hdfs.io.Kerberos;
import io.combline.hdfs.io.SourceFolder;
import io.combline.workflows.settings.Frequency;
import io.combline.workflows.settings.OozieSettings;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.oozie.client.CoordinatorJob;
import org.apache.oozie.client.Job;
import org.apache.oozie.client.OozieClient;

/**
 * Submits, stops and reports on one source's Oozie coordinator. The methods return what to tell the
 * user.
 */
public final class Schedule {
  /** Holds the lines that {@code schedule status} prints, and whether Oozie will keep merging. */
  public record Report(boolean running, List<String> lines) {}

  private final String name;
  private final OozieSettings settings;
  private final OozieFolder folder;
  private final MergeScripts scripts;
  private final OozieApi oozie;

  public Schedule(String source, SourceFolder folder, OozieSettings settings) {
    this.name = Application.name(source, location(folder));
    this.settings = settings;
    this.folder = new OozieFolder(folder);
    this.scripts = new MergeScripts(folder);
    this.oozie = connect(settings);
  }

  /** Returns a source's folder in the form that {@link Application} takes. */
  public static String location(SourceFolder folder) {
    URI uri = folder.location();
    return uri.getScheme() + ":" + uri.getSchemeSpecificPart();
  }

  public static String requireUrl(OozieSettings settings) {
    return settings
        .url()
        .orElseThrow(
            () ->
                ComblineException.user(
                    "The config names no Oozie server.\n"
                        + "Add `oozie: {url: \"http://oozie:11000/oozie\"}`."));
  }

  static OozieApi connect(OozieSettings settings) {
    return new OozieApi(requireUrl(settings), settings.user().orElseGet(Kerberos::user));
  }

  /** Has Oozie check the application, and leaves nothing behind. */
  public void check(Application application) {
    // Oozie is called first, so that nothing is written if it cannot be reached.
    oozie.liveCoordinators(name);
    boolean uploaded = folder.editions().contains(application.edition());
    try {
      folder.upload(application.edition(), application.files());
      for (String workflow : Application.WORKFLOWS) {
        String path = application.folder() + "/" + workflow;
        oozie.check(Map.of(OozieClient.APP_PATH, path, "row", "0", "slot", "00"));
      }
      oozie.check(application.job(Instant.now()));
    } finally {
      if (!uploaded) {
        folder.delete(application.edition());
      }
    }
  }

  /**
   * Makes sure that exactly one coordinator runs, with this application. Oozie cannot change a
   * coordinator's frequency, so one that differs is replaced, but only once the new one is
   * accepted.
   */
  public String submit(Application application) {
    folder.upload(application.edition(), application.files());
    List<CoordinatorJob> before = oozie.liveCoordinators(name);
    boolean unchanged = current(before, application).isPresent();
    if (!unchanged) {
      oozie.submit(application.job(Instant.now()));
    }
    // If two commands run at once, both submit a job. Both then keep the oldest one, and kill
    // the rest.
    List<CoordinatorJob> live = oozie.liveCoordinators(name);
    String kept =
        current(live, application)
            .orElseThrow(
                () ->
                    ComblineException.outside(
                        "Oozie ended the job at once.\nSee: oozie jobs -jobtype coordinator -filter name="
                            + name,
                        null));
    live.stream()
        .filter(job -> !job.getId().equals(kept) && !(runs(job, application) && hasEnd(job)))
        .map(Job::getId)
        .forEach(oozie::kill);
    folder.editions().stream()
        .filter(edition -> !edition.equals(application.edition()))
        .forEach(folder::delete);
    String verb = unchanged ? "Already scheduled" : before.isEmpty() ? "Scheduled" : "Rescheduled";
    return "%s %s, as Oozie job %s.".formatted(verb, settings.frequency(), kept);
  }

  private static Optional<String> current(List<CoordinatorJob> jobs, Application application) {
    return jobs.stream()
        .filter(job -> runs(job, application) && !hasEnd(job))
        .map(Job::getId)
        .findFirst();
  }

  private static boolean runs(CoordinatorJob job, Application application) {
    return job.getAppPath().startsWith(application.folder() + "/") && isActive(job);
  }

  static boolean keepsFiring(CoordinatorJob job) {
    return isActive(job) && !hasEnd(job);
  }

  /** A coordinator gets an end when {@link CoordinatorRenewal} has submitted its successor. */
  private static boolean hasEnd(CoordinatorJob job) {
    return job.getEndTime().toInstant().isBefore(Application.NO_END);
  }

  private static boolean isActive(CoordinatorJob job) {
    return job.getStatus() == Job.Status.PREP || job.getStatus().name().startsWith("RUNNING");
  }

  public String stop() {
    List<String> ids = oozie.liveCoordinators(name).stream().map(Job::getId).toList();
    ids.forEach(oozie::kill);
    folder.editions().forEach(folder::delete);
    return ids.isEmpty() ? "Not scheduled." : "Stopped Oozie job " + String.join(", ", ids) + ".";
  }

  public Report status() {
    List<CoordinatorJob> live = oozie.liveCoordinators(name);
    List<String> lines = new ArrayList<>();
    for (CoordinatorJob job : live) {
      lines.add(
          "Oozie job %s is %s, and fires %s%s."
              .formatted(
                  job.getId(),
                  isActive(job) ? "running" : lowerCase(job.getStatus()),
                  new Frequency(job.getFrequency()),
                  hasEnd(job) ? " until " + job.getEndTime().toInstant() : ""));
      lines.add(
          oozie
              .lastRun(job.getId())
              .map(
                  run ->
                      "Last run: %s, %s, as workflow %s."
                          .formatted(
                              run.getNominalTime().toInstant(),
                              lowerCase(run.getStatus()),
                              run.getExternalId()))
              .orElse("It has not run yet."));
    }
    if (live.isEmpty()) {
      lines.add("Not scheduled. Run `combline schedule`.");
    }
    List<Stage> stages = scripts.all().stream().map(Script::stage).toList();
    lines.add(
        "Merges: %d waiting, %d running; %d done and %d failed, for `run` or `sync` to collect."
            .formatted(
                Collections.frequency(stages, Stage.DUE),
                Collections.frequency(stages, Stage.RUNNING),
                Collections.frequency(stages, Stage.DONE),
                Collections.frequency(stages, Stage.FAILED)));
    return new Report(live.stream().anyMatch(Schedule::keepsFiring), lines);
  }

  private static String lowerCase(Enum<?> status) {
    return status.name().toLowerCase(Locale.ROOT);
  }
}
