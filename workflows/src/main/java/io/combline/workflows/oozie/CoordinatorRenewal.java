package io.combline.workflows.oozie;

import io.combline.core.ComblineException;
import io.combline.core.util.Clock;
import io.combline.hdfs.control.OozieFolder;
import io.combline.hdfs.io.SourceFolder;
import io.combline.workflows.settings.OozieSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.oozie.client.CoordinatorJob;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces a source's coordinator by an equal one every week, since Oozie by default purges no
 * workflow of a coordinator that has not ended. The new one starts before the old one is ended, so
 * a failure at any step leaves one running. Only one thread may use it at a time.
 */
public final class CoordinatorRenewal {
  private static final Logger LOG = LoggerFactory.getLogger(CoordinatorRenewal.class);
  private static final Duration MAX_AGE = Duration.ofDays(7);
  private static final Duration ASK_OOZIE_EVERY = Duration.ofDays(1);
  private static final Duration ASK_STORAGE_EVERY = Duration.ofHours(1);

  private final String source;
  private final String name;
  private final OozieSettings settings;
  private final OozieFolder folder;
  private final Clock clock;
  private long askedStorageNanos;

  public CoordinatorRenewal(String source, SourceFolder folder, OozieSettings settings) {
    this.source = source;
    this.name = Application.name(source, Schedule.location(folder));
    this.settings = settings;
    this.folder = new OozieFolder(folder);
    this.clock = folder.clock();
    this.askedStorageNanos = clock.nanos() - ASK_STORAGE_EVERY.toNanos();
  }

  /** A failure is only logged, since the old coordinator goes on. */
  public void renewIfDue() {
    if (settings.url().isEmpty() || !clock.hasElapsed(ASK_STORAGE_EVERY, askedStorageNanos)) {
      return;
    }
    askedStorageNanos = clock.nanos();
    try {
      // Storage keeps the time of the last look, so that not every `sync` has to reach Oozie.
      if (folder.touchIfOlder(Application.COORDINATOR, ASK_OOZIE_EVERY)) {
        renew(Schedule.connect(settings));
      }
    } catch (ComblineException e) {
      LOG.warn(
          "{}: cannot renew the coordinator, so Oozie keeps its finished workflows. {}",
          source,
          e.getMessage());
    }
  }

  private void renew(OozieApi oozie) {
    List<CoordinatorJob> jobs =
        oozie.liveCoordinators(name).stream().filter(Schedule::keepsFiring).toList();
    if (jobs.isEmpty()) {
      return;
    }
    // There is more than one only if the last renewal stopped half-way.
    jobs.subList(0, jobs.size() - 1)
        .forEach(older -> nextRun(older).ifPresent(time -> oozie.endAt(older.getId(), time)));
    CoordinatorJob newest = jobs.get(jobs.size() - 1);
    Optional<Instant> handover = nextRun(newest);
    if (handover.isPresent()
        && clock.millis() - newest.getStartTime().toInstant().toEpochMilli() > MAX_AGE.toMillis()) {
      String id = oozie.submit(Application.job(newest.getAppPath(), handover.get()));
      oozie.endAt(newest.getId(), handover.get());
      LOG.info("{}: Oozie job {} takes over from {}.", source, id, newest.getId());
    }
  }

  /** Returns the time of the first run that Oozie has not yet prepared, if it has prepared any. */
  private static Optional<Instant> nextRun(CoordinatorJob job) {
    return Optional.ofNullable(job.getNextMaterializedTime()).map(time -> time.toInstant());
  }
}
